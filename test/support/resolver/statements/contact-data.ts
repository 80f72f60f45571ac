// Model-labelled: a language model wrote these statements and labelled them.

import { splitLines } from "./split-lines.ts";

/** Detected in both Slovak and Czech queries. */
export const phoneStatements = splitLines(`
kombi do 9000 €, volajte 0900 123 456
0900123456
0905/123 456
0905 / 123456
0905-123-456
0905.123.456
0905 12 34 56
0918 123 000
09 05 12 34 56
(0905) 123456
kombi 2018 0905123456
kombi do 150 000 0905 12 34 56
0905 123 456 150 000 km
+421 905 123 456
+421905123456
+421 (0) 905 123 456
(+421) 905 123 456
00421 905 123 456
00421905123456
421905123456
byt 2+kk +420 777 123 456
tel+420777123456
02/5443 1234
041/562 34 56
041 56 23 456
tel. 02/2012 3456
905 123 456
777 123 456
777123456
777-123-456
777.123.456
602 12 34 56
777 123 000
777 000 123
777123 456
0905,123,456
kombi 2018 0905 123456
kombi 2018 02/5443 1234
call me on 4155550132
Brno 602 00, 55 m2, 608 123 456
do 6 500 000 Kč 731 456 789
420 777 123 456
224 356 789
volejte na 601 602 603
mobil: 720 500 000
moje číslo je 5443 1234
WhatsApp 07700 900123
020 7946 0958
+44 20 7946 0958
+1 (415) 555-0132
(415) 555-0132
415-555-0132
+49 151 23456789
0151 23456789
+36 20 123 4567
+48 512 345 678
wa.me/421905123456
https://api.chat.example/send?phone=420777123456
0 9 0 5 1 2 3 4 5 6
7 7 7 1 2 3 4 5 6
O9O5 123 456
nula deväť nula päť jeden dva tri štyri päť šesť
sedm sedm sedm jedna dva tři čtyři pět šest
０９０５ １２３ ４５６
0905\u00a0123\u00a0456
0905\u2011123–456
09\u200b05 12\u200b3 456
0905\t123\t456
📞 5443 1234
`);

export const phoneStatementsByCountry = {
  SK: splitLines(`
kombi do 9000, 0911 222 333
Fabia, tel.: 0903/456 789
byt Nitra, volať po 16:00 na 0948123456
dom, +421 917 654 321
dom, +421(0)917654321
garsónka 00421 905 11 22 33
pevná linka 041/562 34 56
kancelária 02/5441 2345
ozvite sa 0915-123-456 Peter
whatsapp 421907123456
moje číslo je 907 123 456
Octavia 2018 0908 765 432
sms na 0 9 0 5 1 2 3 4 5 6
kombi.0902123456.ďakujem
auto do 5000€ 0944 12 34 56
t.č. 0918.333.444
mob0910555666
kontakt: (0905) 123 456
byt 55 m2, 0950 100 200
O905 123 456 volajte
`),
  CZ: splitLines(`
77 71 23 456
602000000 volejte
byt Brno, 731 245 987
Superb, tel 604111222
+420 724 000 000 Jana
pište na 608 12 34 56
dům do 8 mil., 775123987
volejte 222 333 444
00420603123456
(+420) 739 456 123
kombi 2019, 721-456-789
mobil: 606.123.456
Fabia do 200 000 Kč 737 852 147
702 500 000 - prosím jen SMS
kontakt 420 777 888 999
chata, 5 4121 2345 pevná
byt 2+kk, č. 605 987 654, Novák
603/123456
auto 150 000 km, 728 14 25 36
zavolejte mi prosím večer na 770 100 000
`),
  GB: splitLines(`
4155550132 call
estate car, 07700 900123
flat, ring 020 7946 0958
+44 7700 900456
call me on (415) 555-0132
415-555-0132 after 6pm
text 415.555.0199
+1 415 555 0132
whatsapp +49 151 23456789
2 bed, 07700900789, thanks
my number is 0161 496 0123
tel:+421905123456
wa.me/420777123456
Golf 2016 +44 (0)20 7946 0000
1-800-555-0199
reach me at 212 555 0187
`),
};

export const emailStatements = splitLines(`
byt v Brně, pište na kupec@posta.example
KUPEC@POSTA.EXAMPLE
jan.novak+auto@mail.posta.example.
<kupec@posta.example>
mailto:kupec@posta.example
kupec @ posta.example
kupec@ posta . example
kupec(at)posta.example
kupec [at] posta [dot] example
kupec {at} posta(.)example
kupec at posta dot example
jan.novak at posta.example
email me kupec at posta.example
kupec (zavináč) posta.example
kupec zavináč posta bodka example
kupec zavináč pošta tečka example
kupec＠posta．example
kupec\u200b@\u200bposta.example
žofia@pošta.example
kupec1985@163.example
kupec%40posta.example
kupec_at_posta.example
kupec@gmail
kupec@firma,sk
kombi, jan.novak@posta.example
byt, JANA_K@POSTA.EXAMPLE ďakujem
pište na kupec (at) posta.example
kupec[at]posta[dot]example
kupec zavináč posta bodka sk
kupec(zavinac)posta.cz
kupec @ posta.sk
kupec@ posta.cz
e-mail:kupec+auto@posta.example.
<kupec@mail.posta.example>
mailto:kupec@posta.example
kupec at posta dot com
kupec zavináč posta tečka cz
kúpec@pošta.sk
kupec＠posta.example
kupec@posta,cz
kupec@posta. cz
Kupec @ Posta.Cz
123456@posta.example
email kupec at gmail.com
kupec@gmail
kupec{at}posta.sk
j.k (a) posta.sk
kupec @ firma.xyz
`);
