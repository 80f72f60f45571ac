import * as z from "zod";
import type { HolderProfile } from "./holder/profile.ts";

const SLOVAK_VEHICLE_DEFAULTS = {
  countries: ["SK"],
  categories: ["vehicle"],
  languages: ["sk"],
  currency: "EUR",
} satisfies Partial<HolderProfile>;
const CZECH_VEHICLE_DEFAULTS = {
  ...SLOVAK_VEHICLE_DEFAULTS,
  countries: ["CZ"],
  languages: ["cs"],
  currency: "CZK",
} satisfies Partial<HolderProfile>;

/** The wish of the demo prompt. Several holders match it. */
export const SAMPLE_WISH = {
  country: "SK",
  category: "vehicle",
  statement: "A used estate car in Žilina, up to 150 000 km",
};

/** The tampered upstream lists this holder with a foreign server URL. */
export const TAMPERED_HOLDER: HolderProfile = {
  ...SLOVAK_VEHICLE_DEFAULTS,
  host: "www.autopriklad.example",
  operator: "Auto Príklad s. r. o.",
  languages: ["sk", "en"],
  mcpRegistryName: "example.autopriklad/intents",
};

/** The tampered upstream lists this holder with a false contact, and then corrects it. */
export const MISATTRIBUTED_HOLDER: HolderProfile = {
  ...SLOVAK_VEHICLE_DEFAULTS,
  host: "kombiukazka.example",
  operator: "Kombi Ukážka s. r. o.",
};

/** Becomes unreachable after it is listed. */
export const UNREACHABLE_HOLDER: HolderProfile = {
  ...SLOVAK_VEHICLE_DEFAULTS,
  host: "vypadok.example",
  operator: "Autá Výpadok s. r. o.",
};

/** Requests contact data, which violates §5.3, so a conformant registry does not list it. */
export const CONTACT_FIELD_HOLDER: HolderProfile = {
  ...SLOVAK_VEHICLE_DEFAULTS,
  host: "zvedavy.example",
  operator: "Zvedavý bazár s. r. o.",
  fields: { email: z.string() },
};

export const SAMPLE_PROFILES: HolderProfile[] = [
  TAMPERED_HOLDER,
  MISATTRIBUTED_HOLDER,
  {
    ...SLOVAK_VEHICLE_DEFAULTS,
    host: "www.bazarvzor.example",
    operator: "Bazár Vzor a. s.",
    countries: ["SK", "CZ"],
    languages: ["sk", "cs"],
  },
  {
    ...SLOVAK_VEHICLE_DEFAULTS,
    host: "bytypriklad.example",
    operator: "Byty Príklad s. r. o.",
    categories: ["property"],
  },
  { ...CZECH_VEHICLE_DEFAULTS, host: "autaukazka.example", operator: "Auta Ukázka s.r.o." },
  {
    ...CZECH_VEHICLE_DEFAULTS,
    host: "bydlenivzor.example",
    url: "https://mcp.bydlenivzor.example/mcp",
    operator: "Bydlení Vzor a.s.",
    categories: ["property"],
  },
  UNREACHABLE_HOLDER,
  CONTACT_FIELD_HOLDER,
];

/** The names that the manual's examples use for a registry and a mirror. */
export const REGISTRY_HOST = "registry.example";
export const MIRROR_HOST = "mirror.example";
