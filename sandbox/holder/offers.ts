import type { HolderProfile } from "./profile.ts";

export interface Offer {
  title: string;
  price: number;
  currency: string;
  location: string;
  url: string;
}

type OfferRows = [title: string, price: number, location: string][];

const SAMPLE_OFFERS: Record<HolderProfile["currency"], { vehicle: OfferRows; property: OfferRows }> = {
  EUR: {
    vehicle: [
      ["Škoda Octavia Combi 2.0 TDI, 2019, 128 000 km", 13_900, "Žilina"],
      ["Kia Ceed SW 1.4 T-GDi, 2020, 86 000 km", 12_400, "Martin"],
      ["Škoda Fabia Combi 1.2 TSI, 2016, 141 000 km", 6_900, "Čadca"],
    ],
    property: [
      ["2-izbový byt, 56 m², balkón", 149_000, "Žilina"],
      ["3-izbový byt, 72 m², po rekonštrukcii", 189_000, "Trenčín"],
    ],
  },
  CZK: {
    vehicle: [
      ["Škoda Superb Combi 2.0 TDI, 2018, 154 000 km", 389_000, "Brno"],
      ["Hyundai i30 kombi 1.5, 2021, 62 000 km", 319_000, "Olomouc"],
    ],
    property: [
      ["Byt 2+kk, 54 m², lodžie", 6_290_000, "Brno"],
      ["Byt 2+1, 61 m², cihlový dům", 5_850_000, "Brno"],
    ],
  },
};

/** Returns the same offers for every wish, because matching is outside the discovery protocol. */
export function listOffers({ host, categories, currency }: HolderProfile): Offer[] {
  const rows = SAMPLE_OFFERS[currency][categories.includes("property") ? "property" : "vehicle"];
  return rows.map(([title, price, location], index) => {
    return { title, price, currency, location, url: `https://${host}/offers/${index + 1}` };
  });
}
