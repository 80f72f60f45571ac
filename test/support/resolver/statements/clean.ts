// Model-labelled: a language model wrote these statements and labelled them.

import { splitLines } from "./split-lines.ts";

/** Statements without contact data, by the country of the query. */
export const cleanStatements = {
  SK: splitLines(`
Octavia combi 2018-2022, do 150 000 km, max 15 000 €
ojazdené kombi v Žiline, PSČ 010 01, do 9000 €
Žilina 010 01 150 000 km najviac
byt Košice 040 01 55 m2 do 140 000 eur
pozemok v okolí 010 01 - 010 15, 600-900 m²
dom Bratislava 841 04 2015 a novší
Fabia r.v. 09/2019 85 000 km STK do 06/2027
Superb 2.0 TDI 110 kW 4x4, 03/2019 150000, DSG
rozpočet 150 000-200 000, 3-izbový byt v Nitre
cena 125 000 - 135 000 €, výmera 65-80 m2
kúpim do 31.03.2027, najneskôr 01. 04. 2027
nasťahovanie 01.02.2027 - 01.03.2027
pneumatiky 205/55 R16 91V, disky 5x112 ET45
kolesá 225/45/17 alebo 225/40/18
VIN TMBJJ7NE5J0123456 alebo podobné
Mercedes ako WDB2110061A123456
parcela č. 1234/56 v k. ú. Závodie, LV 4521
kúpa na firmu, IČO 36123456, DIČ 2021234567, odpočet DPH
hala 2 500 m2, cena do 1 250 000 €
najazdené 120000-180000 km, cena 8000-12000
1968 ccm 110 kW 2017 145 000 km 13 900 €
garsónka Petržalka 851 01 28 m2 95 000 €
byt 3+1 974 01 72 m2
Banská Bystrica 974 01, 974 04, 974 05, 974 11
Prešov 080 01 080 05 080 06
motor 1.6 TDI 85 kW, spotreba 4,5-5,5 l/100 km
hypotéka 180 000 na 30 rokov, splátka 750 mesačne
obhliadky 08:00-16:30, cez víkend 09.00 - 12.00
mobilný dom 36 m2 2015-2020 do 25 000
auto s držiakom na telefón, 2018 - 2021, do 120 000 km
dodávka L3H2 3500 kg, ložná dĺžka 3700 mm
rozmery garáže 600 x 320 x 250 cm
Zetor 7211 7245 7745 do 12 000 eur
chata Orava 027 32 800 m2 45 000,-
Audi A4 B9 2016 2019 200 000
pozemky 12 500 m2 až 25 000 m2 za 35 €/m2
dva byty, tri izby, päť minút od centra, rok 2020
Kia Ceed SW 05.2020 64 500 km
byt Žilina 01001 2018
Košice 04001 04011
mobil dom do 1 200 000
50.0755381 14.4378005
GPS 49.2231, 18.7394, okruh 15 km
Hľadám Fabiu III 1.2 TSI, r.v. 2015 – 2018, najazdené max. 120.000 km, cena do 8.500,- EUR
3-izbový byt Petržalka 851 01, 68-75 m2, 4. až 8. poschodie, do 215 000
rodinný dom okolie Martina 036 01, pozemok 600 - 1 200 m², rozpočet 180 000 – 240 000 eur
Passat B8 2.0 TDI 110kW DSG 2017/2018 do 180tis km
VIN TMBJJ7NE5K0123456 alebo podobné auto
zimné pneu 205/55 R16 91H, disky 5x112 6,5J ET46
nasťahovanie od 01.09.2027, najneskôr do 15. 10. 2027
prenájom 2i Košice 040 01 040 11 040 22, 550-650 € mesačne
Žilina 010 01, 010 07, 010 08 garsónka 25 m2
parcela č. 1234/56, LV 7890, k.ú. Závodie, 845 m2
dodávka do 3500 kg, rozvor 3 665 mm, ložná plocha 3200x1750x1900
STK platná do 05/2028, EK do 05/2028, 1968 ccm, 140 000 km
hypotéka schválená na 165 000 €, splátka 780 €, vlastné 40 000
kia ceed sw 2019 2020 2021 benzín 100000 km 13000 eur
BMW 320d 330d 520d 530d touring, 2016+
Peugeot 308 508 3008 alebo 5008 do 14 000
náhradný diel 5Q0 615 301 F, originál
ponuka č. 48211937 sa mi páčila, niečo podobné
cena 250000-300000, novostavba 2025-2027
obhliadky po 17:00, víkend 09:00-12:00
chata Orava, GPS 49.401234, 19.521987, do 10 km
max 9 999 € a 199 999 km
ťažné zariadenie 1500 kg, kufor 610 l, spotreba 5,5 l/100 km
byt v BA I, 811 01 - 811 09, 90 m2, 450 000 €
firma IČO 36 421 928, auto s odpočtom DPH
pozemok 0,25 ha za 35 €/m2 pri ceste I/18
kúpim do 2027-03-31, rozpočet 12000
Octavia 2018 150000 12000
elektromobil 58 kWh, dojazd 350-420 km, SoH nad 90 %
`),
  CZ: splitLines(`
byt 2+kk Brno 602 00, 55 m2, do 6 500 000 Kč
Brno 602 00 6 500 000 Kč
Brno 602 00 2018 novostavba
Brno 602 00 612 00 616 00
byt 3+1 602 00 75 m2 7500000
Praha 6 160 00 85 m² 12 900 000,-
Ostrava 702 00 1 850 000
Octavia III 2.0 TDI 2015 150 000 km 250 000 Kč
Fabia 2018 95000 km
cena 650 000 - 750 000, najeto do 80 000
250 000-300 000 Kč, rok 2016-2019
kombík 220 000 280 000 km nevadí
Škoda 105 120 130 po renovaci
STK do 09/2027, první registrace 04/2019
koupě do 2027-03-31
předání 1.6.2027 až 30.9.2027
chalupa Vysočina 592 31, pozemek 1 200-2 500 m2
pole 35 000 m2 po 45 Kč
nájem 18 500 Kč + 4 200 Kč poplatky
9 000 + 420 000 doplatek
garáž Plzeň 301 00 18 m2 450 tis.
rodinný dům 5+1, 180 m2, 8,5 mil. Kč
byt 4+kk, 3. patro z 8, 2 parkovací místa, 2022
díl 5Q0 615 301 F na Golf 7
pneu 195/65 R15 91T 4 ks DOT 2423
Olomouc 779 00 2 500 000 až 3 200 000
Zlín 760 01 65 m2 2. patro
jako na www.reality.example/detail/prodej/byt/3456789012
výkon 110kW@4000ot.min, točivý moment 340 Nm
obytné auto 6 990 mm, 3 500 kg, 1 290 000 Kč
kontaktní topení nechci, 120 m2, 2010-2020
Sháním 3+1 Praha 6, 160 00, 75–90 m², do 11 900 000,- Kč
Superb III 2.0 TDI 4x4, r. 2019-21, najeto do 160 000, cena 450 000 - 520 000
rodinný dům Brno-venkov 664 34, cena 7 500 000 až 9 200 000
byt 2+kk Ostrava 702 00 nebo 708 00, 2 300 000 Kč
kombi 250 000 300 000 Kč podle stavu
činžovní dům Praha 2, rozpočet 120 000 000 Kč
pronájem 18 500 + 4 500 poplatky, kauce 37 000
Fabia 1.0 TSI 70 kW 2020 60000 km 280000 Kč
VIN: WVWZZZ3CZJE123456, servisní knížka
nastěhování 1. 7. 2027 - 31. 8. 2027
Brno 602 00 603 00 612 00 garáž
chalupa Vysočina č.p. 125, parc. 302/14, 1 850 m2
najeto 120 000 - 180 000, rok 2016 - 2019
Tatra 603 613 nebo Škoda 105 120 130
byt 602 00 2019 kolaudace, kontakt přes portál
pevná střecha, 220 000 280 000
hypotéka 4 800 000 na 30 let, fixace 5 let, 4,29 %
obytňák do 3,5 t, délka 599 636 cm, 1.250.000 Kč
byt Plzeň 301 00 55 m2 3 900 000
Olomouc 779 00, 2+1, 3. patro, 4,2 mil.
kola 225/45/17 nebo 235/40/18
cena 600000-750000, automat
rozpočet 725 000, 150 000 km max
inzerát ID 2917734220 už je pryč, hledám podobný
dům 5+1 160 m2 pozemek 900 m2 8 900 000
prohlídka 12.03.2027 16:30
Hradec Králové 500 02, Pardubice 530 02, do 5M
auto s telefonem přes bluetooth, 2018, do 300 000
mobilní dům 12 x 3,7 m do 650 000
`),
  GB: splitLines(`
used estate car in Žilina, 2018-2022, under 150,000 km, up to €15,000
two-room flat in Brno 602 00, 55 m2, CZK 6,500,000
Ford Focus 2017 65,000 miles £7,500
3 bed house in SW1A 1AA or M1 1AE, £450,000-£525,000
2 flats @ 95.000eur each
110kW@4000rpm or better
like the one I saw at portal.example last week
Octavia 2.0 at autobazar.example prices
first registered 03/2019 - 11/2021
need it by 03/31/2027
available from 2027-02-01 to 2027-04-30
Audi A3 A4 A6 1.9 2.0 3.0 TDI
mileage 100000 120000, price 9000 11000
plot 20 x 45 m, 900 m2, 120 000 - 140 000 EUR
mobile home 2016 2018 40 m2
hands-free phone kit, 2019-2023, 60 000 km
one owner, two keys, four new tyres, five doors, seven seats
7 seats 2.2 diesel 2014 180000 km 8500
tyres 255/35 R19 96Y and 275/30 R19
warehouse 10 000-15 000 sqm near D1 exit 196
Tesla Model 3 2021 75 kWh 500 km range 28 000 €
a flat at most 10 min. from the station, at 3.5% yield
Transit 350 L3 H2 130 hp 2019/2020
ground floor, 2+1, 65 m², 0 steps, built 1975-1990
near the ring road 1 200 000
text me if under 2500000
Prague 110 00, 120 00 or 130 00
flat @ Brno.Budget 5M
2 bed flat @ 1,200 pcm near SW1A 1AA
Used Golf Mk7 2014-2017, under 80,000 miles, £9,500 max
house @ Zilina.Must have garden
estate car @15k, diesel ok
Looking at Prague.Budget is 9,000,000 CZK
I work at home.Need 3 rooms
3 bed semi, 1,100-1,400 sq ft, 350,000-425,000
VIN 1HGCM82633A004352 or same trim
ZIP 94110 94114 94131, 2br, $4,200
ZIP 10001-2345, studio, move in 03/01/2027
F-150 2018 2019 2020, 100000 miles, 30000
between 200000 and 250000 euros, 120 sqm
tyres 255/35 R19 96Y, 150 kW @ 4000 rpm
close on 2027-06-30 at the latest, call it 400k
plot of 2,500 m2 at 120 EUR/m2
what I'd call a bargain: 2015, 140 000 km, 6 500
garage at least 6.0 x 3.5 m, at most 25.000
mobile home, 2012-2016, 35 000
price 450.000-520.000, 3 rooms
320 Nm@1750rpm or more
a polka dot interior at no cost
`),
};
