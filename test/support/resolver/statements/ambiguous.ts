// Model-labelled: a language model wrote these statements and labelled them.

import { splitLines } from "./split-lines.ts";

/** Statements without contact data in which a price, model or identifier is also a valid phone number. */
export const ambiguousStatements = {
  SK: splitLines(`
BMW 318 320 325 touring, ročník 2012 2013 2014
Peugeot 206/207/208 do 3500€
niečo ako https://auto.bazar.example/inzerat/278123456/octavia.php
ako inzerát č. 278123456, ale lacnejšie
areál za 250 000 000 v Bratislave
Peugeot 508 308 208
Volvo 240 740 940 veterán
`),
  CZ: splitLines(`
byt 2 + 1 602 00 55 60 m2
činžovní dům do 725 000 000 Kč
obchodní centrum, rozpočet 602 500 000
areál za 234 567 890 Kč
hotel 350.000.000 CZK
portfolio bytů 777000000
Volvo 740/760/940 kombi
Porsche 718/911/944 veterán
Tatra 603 613 623 v původním stavu
číslo dílu 602698151 na Fabii
ID 723456789 z vašeho webu nebo podobný
pozemek 600 800 900
Mazda 323 626 929
bytový dům Vinohrady do 250 000 000
areál s halou, cena 350 000 000, výnos 6 %
Porsche 911 997 991 manuál
Porsche 944 968 928
Volvo 740 940 960 kombi
Jawa 250 350 634 638
Lexus RX 350 450 500h
`),
  GB: splitLines(`
condo near 90210-1234, 1,200 sq ft, $850,000
office block, budget 250,000,000
BMW 520 525 530 Touring 2015 2016 2017
listing no. 604123987 but in blue
around 235 750 500 for the whole estate
budget 1 250 000 000 HUF for an office block
Mercedes C 200 220 250 300 estate
MLS 423901877, or anything like it
`),
};
