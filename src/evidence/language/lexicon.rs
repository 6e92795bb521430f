//! Word lists for matching labels. All words are in lower case, without diacritics.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use super::{Term, Terms, extract_terms};

const STOP_WORDS: &str = "a an the of in on at by for to from with and or as is are was were be been being has have \
    had it its this that these those their there they which who whom whose what when where how than then also but \
    while whereas did do does s about around roughly approximately nearly almost just only some such into during \
    between among per respectively compared versus vs according stood reached reported recorded yes \
    der die das den dem des ein eine einer einem einen und oder im am um von vom mit bei auf zu zum zur fur ist sind \
    war waren lag lagen betrug hat hatte es sich als aus wie rund etwa \
    le la les l d du de un une et ou en au aux est sont etait ete dans par pour sur avec que qui il elle environ \
    el los las y del con fue era una por para al lo di della dei e nel nella da o os do dos no na em foi com \
    het een van op met voor";

/// The first word of each line stands for the others.
const SYNONYMS: &str = "\
    female females woman women girl girls frauen weiblich femme femmes mujer mujeres donne mulheres vrouwen
    male males man men boy boys manner mannlich homme hommes hombre hombres uomini homens mannen
    total totals all overall both sum combined altogether gesamt insgesamt summe ensemble totale totaal
    average averaged averages averaging mean avg durchschnitt schnitt durchschnittlich mittel mittelwert moyenne moyen promedio media gemiddeld
    median mediane mediana mediaan
    percent percentage percentages pct pc prozent pourcent pourcentage porcentaje percentuale procent
    point points pp ppt pts prozentpunkte prozentpunkten punkte puntos punti pontos procentpunt
    change changes growth variation delta yoy chg difference diff veranderung wachstum croissance ecart evolution crecimiento variacion crescita crescimento groei
    share proportion fraction anteil cuota quota aandeel
    number count counts anzahl zahl nombre numero aantal
    population pop inhabitants residents einwohner einwohnern bevolkerung habitants poblacion habitantes popolazione abitanti populacao bevolking inwoners
    unemployment unemployed jobless arbeitslosigkeit arbeitslosenquote erwerbslosenquote arbeitslose chomage desempleo paro disoccupazione desemprego werkloosheid
    inflation inflationsrate teuerung inflacion inflazione inflacao inflatie
    gdp bip pib pil bbp bruttoinlandsprodukt
    export exports exported ausfuhr ausfuhren exportaciones esportazioni exportacoes uitvoer
    import imports imported einfuhr einfuhren importaciones importazioni importacoes invoer
    revenue revenues turnover umsatz einnahmen recettes ingresos ricavi receita omzet
    profit profits gewinn benefice beneficio utile lucro winst
    spending expenditure expenditures spent spend expenses ausgaben depenses gasto gastos spesa uitgaven
    price prices priced preis preise prix precio prezzo preco prijs
    sales sold sale verkauf ventes ventas vendite vendas
    temperature temp temperatur temperatura
    precipitation rain rainfall niederschlag pluie lluvia
    maximum max
    minimum min
    child children kinder enfants ninos
    death deaths died todesfalle deces muertes
    birth births born geburten naissances nacimientos
    age aged ages alter
    year years yr annual annually yearly jahr jahre jahren annee an ans ano anos anno anni jaar
    rate rates quote taux tasa tasso taxa
    person people persons individuals personen personnes personas
    quantity qty
    labour labor
    older over above plus
    under younger below";

const CURRENCIES: &str = "\
    USD usd dollar dollars dolares dollari $
    EUR eur euro euros meur teur €
    GBP gbp sterling pound pounds pfund libras sterline £
    JPY jpy yen ¥
    CHF chf franc francs franken
    CNY cny yuan renminbi rmb
    INR inr rupee rupees ₹
    CAD cad
    AUD aud
    BRL brl reais
    SEK sek
    NOK nok
    DKK dkk
    PLN pln zloty
    KRW krw ₩";

const ORDINALS: [&str; 10] = [
    "first erste ersten erster premier premiere primer primero primo primeiro eerste",
    "second zweite zweiten zweiter deuxieme segundo segunda secondo tweede",
    "third dritte dritten dritter troisieme tercer tercero tercera terzo terceiro derde",
    "fourth vierte vierten vierter quatrieme cuarto cuarta quarto vierde",
    "fifth funfte funften cinquieme quinto quinta vijfde",
    "sixth sechste sechsten sixieme sexto sesto zesde",
    "seventh siebte siebten septieme septimo settimo zevende",
    "eighth achte achten huitieme octavo ottavo achtste",
    "ninth neunte neunten neuvieme noveno nono negende",
    "tenth zehnte zehnten dixieme decimo tiende",
];

/// Sets of terms that exclude each other: a cell with one of a set is not about another.
pub static CONTRAST_SETS: LazyLock<Vec<Terms>> = LazyLock::new(|| {
    let sets = [
        "exports imports",
        "male female",
        "average median",
        "real nominal",
        "gross net",
        "urban rural",
        "births deaths",
        "assets liabilities",
        "public private",
        "daily weekly monthly quarterly",
        "revenue profit spending debt cost",
        "unemployment employment inflation gdp population temperature precipitation emissions",
        "tonnes kilograms litres barrels hectares acres kilometres miles metres feet",
        "celsius fahrenheit",
    ];
    sets.map(extract_terms).into()
});

fn index_lines(lines: &'static str) -> HashMap<&'static str, &'static str> {
    let entries = lines.lines().flat_map(|line| {
        let canonical = line.split_whitespace().next().unwrap_or_default();
        line.split_whitespace().map(move |word| (word, canonical))
    });
    entries.collect()
}

pub(super) fn is_stop_word(word: &str) -> bool {
    static INDEX: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split_whitespace().collect());
    INDEX.contains(word)
}

pub(super) fn find_currency(word: &str) -> Option<&'static str> {
    static INDEX: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| index_lines(CURRENCIES));
    INDEX.get(word).copied()
}

pub(super) fn parse_ordinal(word: &str) -> Option<u8> {
    (1..).zip(ORDINALS).find(|(_, names)| names.split(' ').any(|name| name == word)).map(|(rank, _)| rank)
}

/// Returns the form that `word` shares with its synonyms and inflections.
pub(super) fn stem_word(word: &str) -> String {
    const MAX_STEM_LENGTH: usize = 7;
    const MIN_STEM_LENGTH: usize = 3;
    static INDEX: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| index_lines(SYNONYMS));
    let mut stem = INDEX.get(word).copied().unwrap_or(word);
    for suffixes in [&["ies", "s"][..], &["ation", "ment", "ing", "ied", "ed", "ly"], &["e", "y"]] {
        let stripped = suffixes.iter().filter_map(|suffix| stem.strip_suffix(suffix));
        let mut stripped = stripped.filter(|rest| rest.len() >= MIN_STEM_LENGTH && !stem.ends_with("ss"));
        stem = stripped.next().unwrap_or(stem);
    }
    // A negative prefix does not count against the length, so that it cannot hide the rest.
    let length = MAX_STEM_LENGTH + if stem.starts_with("un") { 2 } else { 0 };
    stem.chars().take(length).collect()
}

/// Whether a label with only such terms is what a sentence means when it names no label.
pub fn is_default_term(term: &Term) -> bool {
    static DEFAULTS: LazyLock<Terms> =
        LazyLock::new(|| extract_terms("total number value estimate amount obs sexes ages person n"));
    DEFAULTS.contains(term)
}
