"""Units of measure: from the words that people use to the codes of UN/ECE Recommendations 20 and 21."""

import re
import unicodedata

ONE = "C62"

# English, German, French, Spanish, Italian and Dutch, without accents.
_WORDS = {
    ONE: "unit units each ea einheit einheiten unite unites unidad unidades ud uds unita eenheid eenheden",
    "H87": "piece pieces pc pcs item items stuck stueck stk pce pieza piezas pezzo pezzi pz stuk stuks",
    "SEC": "second seconds sec s sekunde sekunden seconde secondes segundo segundos secondo secondi seconden",
    "MIN": "minute minutes min mins minuten minuto minutos minuti minuut",
    "HUR": "hour hours h hr hrs stunde stunden std heure heures hora horas ora ore uur uren",
    "DAY": "day days d tag tage jour jours dia dias giorno giorni gg dag dagen",
    "E49": "workday workdays personday persondays manday mandays arbeitstag arbeitstage personentag personentage "
    "jourhomme jourshomme jornada jornadas giornata giornate werkdag werkdagen mandag mandagen",
    "WEE": "week weeks wk woche wochen semaine semaines semana semanas settimana settimane weken",
    "MON": "month months mo monat monate mois mes meses mese mesi maand maanden",
    "QAN": "quarter quarters quartal quartale trimestre trimestres trimestri kwartaal kwartalen",
    "ANN": "year years yr jahr jahre an ans annee annees ano anos anno anni jaar jaren",
    "GRM": "g gram grams gramm gramme grammes gramo gramos grammo grammi",
    "KGM": "kg kilo kilos kilogram kilograms kilogramm kilogramme kilogrammes kilogramo kilogramos "
    "chilogrammo chilogrammi",
    "TNE": "t tonne tonnes tonnen tonelada toneladas tonnellata tonnellate",
    "LBR": "lb lbs pound pounds",
    "MMT": "mm",
    "CMT": "cm",
    "MTR": "m metre metres meter meters metro metros metri",
    "KMT": "km kilometre kilometres kilometer kilometers kilometro kilometros chilometro chilometri",
    "FOT": "ft foot feet",
    "SMI": "mi mile miles",
    "MTK": "m2 sqm qm mq squaremetre squaremetres squaremeter squaremeters quadratmeter metrecarre metrescarres "
    "metrocuadrado metroscuadrados metroquadrato metriquadrati vierkantemeter",
    "MTQ": "m3 cbm cubicmetre cubicmetres cubicmeter cubicmeters kubikmeter metrecube metrescubes "
    "metrocubico metroscubicos metrocubo metricubi kubiekemeter",
    "MLT": "ml",
    "LTR": "l litre litres liter liters litro litros litri",
    "KWH": "kwh",
    "MWH": "mwh",
    "4L": "mb megabyte megabytes",
    "E34": "gb go gigabyte gigabytes gigaoctet gigaoctets",
    "E35": "tb terabyte terabytes teraoctet teraoctets",
    "IE": "person persons people personen personne personnes persona personas persone persoon",
    "ZP": "page pages seite seiten pagina paginas pagine",
    "D68": "word words wort worter mot mots palabra palabras parola parole woord woorden",
    "LS": "lumpsum flat flatrate flatfee pauschal pauschale psch forfait tantoalzado acorpo vastbedrag",
    "SET": "set sets satz satze jeu jeux juego juegos",
    "PR": "pair pairs paar paare paire paires par pares paio paia paren",
    "XBX": "box boxes karton kartons boite boites caja cajas scatola scatole doos",
    "XPK": "pack packs package packages paket pakete packung packungen paquet paquets paquete paquetes "
    "pacco pacchi confezione confezioni pak pakken pakket pakketten",
    "XPX": "pallet pallets palette paletten palettes pale pales bancale bancali",
}
_CODES = {word: code for code, words in _WORDS.items() for word in (code.lower(), *words.split())}


def unit_code(unit: str | None) -> str | None:
    """None for a unit that has no code here, such as "seat" or "1,000 calls"."""
    if not unit:
        return ONE
    singular = re.sub(r"\(\w+\)$", "", unit.casefold())
    return _CODES.get(re.sub(r"[\s.'\u0300-\u036f-]", "", unicodedata.normalize("NFKD", singular)))
