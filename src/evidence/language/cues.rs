//! Words that make a claim beyond a figure's value. All are in lower case, without diacritics.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::lexicon::parse_ordinal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
}

impl Direction {
    /// Returns `None` for zero and NaN.
    pub fn of_sign(value: f64) -> Option<Self> {
        (value > 0.0).then_some(Self::Up).or((value < 0.0).then_some(Self::Down))
    }

    pub fn reverse(self) -> Self {
        self.select(Self::Down, Self::Up)
    }

    pub fn select<T>(self, if_up: T, if_down: T) -> T {
        if self == Self::Up { if_up } else { if_down }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// "rose", "a fall".
    Movement(Direction),
    /// "higher", "less": needs a `Than`, or a figure before it.
    Comparative(Direction),
    /// "above", "exceeded": takes its object directly.
    Exceeding(Direction),
    /// "highest".
    Superlative(Direction),
    /// "peak", "trough": a superlative over time.
    Peak(Direction),
    /// "ranked".
    Rank,
    Ordinal(u8),
    /// "unchanged", "best": a comparison that the rules do not compute.
    Unverifiable,
    Negation,
    /// "deficit", "loss": the figure after it is a negative value's magnitude.
    Negative,
    Than,
    /// "compared", "unlike": the words after it name another cell.
    Contrast,
    Since,
    From,
    To,
    By,
    /// "and".
    Conjunction,
    /// "while", "but".
    ClauseStart,
    Respectively,
    /// "earlier", "previous".
    Earlier,
}

use Direction::{Down, Up};

const CUES: &[(Cue, &str)] = &[
    (
        Cue::Movement(Up),
        "rose rise rises risen rising grew grow grows grown growing growth increase increased increases increasing up \
         climbed climbing climb jumped jump gained gain gains surged soared expanded expansion advanced rebounded \
         widened accelerated stieg stiegen gestiegen steigt anstieg wuchs wuchsen gewachsen zunahme zuwachs erhohte \
         augmente augmentation hausse progresse progression cru monte montee grimpe bondi accru aumento aumentaron aumentado subio subieron crecio \
         subida aumentato aumentata cresciuto cresciuta salito salita aumentou cresceu subiu steeg stegen gestegen \
         groeide stijging",
    ),
    (
        Cue::Movement(Down),
        "fell fall falls fallen falling drop dropped drops dropping decline declined declines declining decrease \
         decreased decreases decreasing down shrank shrunk shrinking contracted contraction slipped slid dipped \
         plunged tumbled eased reduced reduction narrowed slowed lost sank sanken gesunken sinkt fiel fielen gefallen \
         ruckgang schrumpfte zuruck abnahme baisse diminue diminution recule recul chute descendu tombe repli cayo cayeron caida disminuyo \
         descendio descenso redujo diminuito diminuita sceso scesa calo calato caiu diminuiu queda recuou daalde \
         daalden gedaald kromp daling",
    ),
    (
        Cue::Comparative(Up),
        "higher more greater larger bigger faster hoher mehr grosser plus mas mayor piu maggiore mais maior hoger meer groter",
    ),
    (
        Cue::Comparative(Down),
        "lower less fewer smaller slower niedriger weniger geringer kleiner moins menos menor meno minore lager minder",
    ),
    (
        Cue::Exceeding(Up),
        "above exceeded exceeds exceeding surpassed surpassing outpaced overtook ahead uber ubertraf superieur \
         superieure depasse dessus superior supero encima superiore sopra acima boven",
    ),
    (
        Cue::Exceeding(Down),
        "below behind trailed trailing lagged hinter unter inferieur inferieure dessous inferior debajo inferiore \
         sotto abaixo onder",
    ),
    (
        Cue::Superlative(Up),
        "highest largest biggest greatest most fastest strongest leading led leads maximum hottest warmest wettest \
         longest hochste hochsten hochster grosste grossten grosster meisten massimo maximo hoogste grootste",
    ),
    (
        Cue::Superlative(Down),
        "lowest smallest least fewest slowest weakest minimum coldest driest shortest cheapest niedrigste niedrigsten \
         kleinste kleinsten geringste geringsten wenigsten minimo laagste",
    ),
    (Cue::Peak(Up), "peak peaked peaking hochststand rekord pic pico picco piek"),
    (Cue::Peak(Down), "trough bottomed tiefststand creux"),
    (Cue::Rank, "ranked ranks ranking rank place placed platz rang classe puesto lugar posto plaats"),
    (
        Cue::Unverifiable,
        "unchanged same equal identical best worst unverandert gleich inchange meme igual invariato onveranderd",
    ),
    (Cue::Negation, "not never neither nor nicht nie kein keine keinen pas jamais nunca nao niet nooit geen"),
    (
        Cue::Negative,
        "deficit deficits loss losses negative minus shortfall outflow deflation defizit verlust perte perdida perdita \
         prejuizo verlies tekort",
    ),
    (Cue::Than, "than als que qu che dan"),
    (
        Cue::Contrast,
        "compared comparison versus vs against unlike relative followed after before gegenuber vergleich contre rapport \
         apres avant frente comparado rispetto contro tegenover tegen",
    ),
    (Cue::Since, "since seit depuis dal sinds"),
    (Cue::From, "from von desde da van"),
    (Cue::To, "to auf a al naar tot para hasta"),
    (Cue::By, "by of um de d un del di dello em met"),
    (Cue::Conjunction, "and or und oder et ou y e"),
    (
        Cue::ClauseStart,
        "while whereas but although though with wahrend aber tandis mientras pero mentre enquanto terwijl maar",
    ),
    (
        Cue::Respectively,
        "respectively bzw beziehungsweise respectivement respectivamente rispettivamente respectievelijk",
    ),
    (
        Cue::Earlier,
        "earlier previous prior preceding ago previously vorjahr vorjahres zuvor precedente auparavant anterior antes eerder",
    ),
];

impl Cue {
    pub(super) fn find(word: &str) -> Option<Self> {
        static INDEX: LazyLock<HashMap<&str, Cue>> = LazyLock::new(|| {
            CUES.iter()
                .flat_map(|&(cue, words)| words.split_whitespace().map(move |word| (word, cue)))
                .collect()
        });
        let superlative =
            || INDEX.get(split_ordinal_prefix(word)?.1).filter(|cue| matches!(cue, Self::Superlative(_)));
        INDEX.get(word).or_else(superlative).copied().or_else(|| parse_ordinal(word).map(Self::Ordinal))
    }
}

/// Splits a German compound such as "zweithochste" into its rank and its superlative.
pub fn split_ordinal_prefix(word: &str) -> Option<(u32, &str)> {
    const PREFIXES: [&str; 9] =
        ["zweit", "dritt", "viert", "funft", "sechst", "siebt", "acht", "neunt", "zehnt"];
    (2..).zip(PREFIXES).find_map(|(position, prefix)| Some((position, word.strip_prefix(prefix)?)))
}
