"""Type names as offices and templates write them, with model-labelled codes.

A name is right when its code starts with one of those given.
"""

NAMES = {
    ("bim7aa", "Danish"): """
        Ydervæg - Betonelement sandwich 480 = 211
        Ydervaeg tegl/isolering/porebeton 408 = 213
        YV01 Hulmur 410 mm = 213
        Let facade, træskelet 350 = 214
        Glasfacade alu = 216
        Facadeisolering m. puds 200 = 217
        Kældervæg pladsstøbt 300 = 212
        Indervæg, betonelement 150 = 221
        Indv. in-situ beton 200 = 222
        IV Porebeton 100 = 223
        Gipsvæg 120 2+2 lag = 224
        Gipsskørt 95 = 225
        Indvendig glasvæg = 226
        Foldevæg 100 = 327
        Vægfliser 10 mm = 422
        Liniefundament 400 = 121
        Lejlighedsskel beton 200 = 22
        Forsatsvæg 70 mm = 224
        Skalmur 108 = 213
        Let indervæg 145 = 224
    """,
    ("uniformat", "English"): """
        Exterior - Brick on Mtl. Stud = B2010
        Exterior - EIFS on Mtl. Stud = B2010
        Exterior - CMU Insulated = B2010
        Exterior - Render on Brick on Block = B2010
        Interior - 4 7/8" Partition (1-hr) = C1010
        Interior - Blockwork 140 = C1010
        Wall-Ext_102Bwk-75Ins-100LBlk-12P = B2010
        Wall-Partn_12P-70MStd-12P = C1010
        Wall-Fnd_300Con_Footing = A10
        Wall-Ret_300Con = A20 G20
        Foundation - 12" Concrete = A10
        Basement wall 300 RC = A20
        Storefront = B2020
        Exterior Glazing = B2020
        Soffit - 1/2" GWB & Metal Stud = C1010
        Ceramic Tile 10mm = C3010
        Shaft wall 2HR = C1010
        Parapet - Metal Panel = B2010
        Stud Partition = C1010
        Brick Double Plastered = C10 B20
        Int. wall above door = C1010
    """,
    ("nl-sfb", "Dutch"): """
        Buitenwand spouwmuur 350 = 21
        NLRS_WA_baksteen 100mm_gen = 21
        Gevelmetselwerk rood 100 = 21
        Binnenspouwblad kzs 120 = 21
        HSB gevelelement 235 = 21
        Vliesgevel aluminium = 21.14
        Woningscheidende wand beton 250 = 22.2 28
        Metal stud MS100/2.50.2 = 22.13
        Gibo 70 = 22.11
        Binnenwand kalkzandsteen dragend 214 = 22.21
        Binnenwand niet-dragend cellenbeton = 22.11
        Paneelwand verplaatsbaar = 22.14
        Wandtegels 10 = 42
        Spuitwerk = 42
        Gevelbekleding hout verticaal = 41
        Keerwand beton 300 = 16
        Isolatie minerale wol 140 = 21 41
        Buitenkozijn = 31
    """,
    ("din-276", "German"): """
        AW Stahlbeton 25 = 331
        Außenwand KS 17,5 + WDVS 16 tragend = 331
        Aussenwand Holzrahmenbau nichttragend = 332
        Kelleraussenwand WU-Beton 30cm = 331
        IW STB 20.0 = 341
        Innenwand tragend KS 24 = 341
        Innenwand KS 11,5 = 342
        IW nicht tragend Porenbeton = 342
        GK 12.5 = 342
        Trockenbauwand 125 F90 = 342
        Waermedaemmverbundsystem 16 cm = 335
        Dämmung Mineralwolle 160 = 335
        Pfosten-Riegel-Fassade = 337
        Wandfliesen = 345
        Innenputz 15 mm = 345
        WC-Trennwand = 346
        Glastrennwand = 346
        Wohnungstrennwand Stahlbeton 22 = 341
        Streifenfundament 50 = 322
        Attika STB 20 = 33
    """,
    ("ebkp-h", "Swiss German"): """
        Aussenwand Beton 250 = C02.01
        Innenwand Backstein 150 = C02.02
        Leichtbauwand 125 = G01.01
        Kompaktfassade EPS 200 = E02.02
        Perimeterdämmung XPS 160 = E01.02
        Hinterlüftete Fassadenbekleidung = E02.03
        Schiebewand = G01.02
        Plättli 10 mm = G03.02
    """,
    ("bim7aa", "French"): """
        Mur extérieur - Parpaing 20 + doublage = 213
        Voile béton armé intérieur 18 = 222
        Mur de refend BA 20 = 222
        Cloison 72/48 placostil = 224
        Cloison carreaux de plâtre 70 = 223
        Doublage 100+13 = 224
        Mur-rideau = 216
        Façade ossature bois = 214
        Prémur extérieur 25 = 211
        Bardage métallique = 413
        Faïence = 422
        Acrotère béton 15 = 21
    """,
    ("bim7aa", "Spanish"): """
        Fachada ladrillo cara vista 1/2 pie = 213
        Muro de sótano HA 30 = 212
        Tabique LHD 7 = 223
        Tabique PYL 15+70+15 = 224
        Trasdosado autoportante = 224
        Muro cortina = 216
        Partición interior bloque de hormigón = 223
        Panel prefabricado de hormigón fachada = 211
        Alicatado baño = 422
        SATE 80 mm = 217
        Mampara de vidrio = 226
    """,
    ("bim7aa", "Norwegian"): """
        Yttervegg bindingsverk 198 = 214
        YV plasstøpt betong 200 = 212
        Innervegg stålstender 98 gips = 224
        IV betongelement 200 = 221
        Lettvegg 95 = 224
        Teglforblending = 213
        Glassfasade = 216
        Ringmur 250 = 12
        Skjørt gips = 225
    """,
    ("bim7aa", "Swedish"): """
        Yttervägg tegel 420 = 213
        Yttervagg traregel 300 = 214
        Utfackningsvägg 290 = 214
        Innervägg gips 95 = 224
        Lägenhetsskiljande platsgjuten betong 200 = 222
        Källarvägg platsgjuten 250 = 212
        Innervägg lättbetong 100 = 223
        Vikvägg = 327
        Kakel = 422
    """,
}


def labelled(text):
    pairs = (line.strip().rpartition(" = ") for line in text.strip().splitlines())
    return {name: tuple(codes.split()) for name, _, codes in pairs}
