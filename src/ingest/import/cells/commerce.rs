//! The words that stand in cells of price and stock.

use super::{among, flag, key};
use crate::data::money::Money;
use crate::data::number::Number;
use crate::data::rdf::vocab::schema;

/// The price that a cell gives in words: zero, or none for one that must be asked for.
pub fn unpriced(cell: &str) -> Option<Option<Money>> {
    const ON_REQUEST: &str = "poa por tba tbc tbd call callus callforprice contactus quote rfq variable \
        onrequest uponrequest priceonrequest onapplication priceonapplication aufanfrage \
        preisaufanfrage aa surdemande surdevis consultar aconsultar surichiesta opaanvraag none";
    let word = key(cell);
    if among(&word, "free gratis gratuit kostenlos") {
        return Some(Some(Money::default()));
    }
    among(&word, ON_REQUEST).then_some(None)
}

/// A member of schema.org's `ItemAvailability`.
pub fn availability(cell: &str) -> Option<&'static str> {
    const WORDS: [(&str, &str); 3] = [
        (
            schema::IN_STOCK,
            "instock available unlimited lowstock low limited limitedavailability auflager lieferbar \
             verfugbar vorratig enstock disponible disponibile opvoorraad",
        ),
        (
            schema::BACK_ORDER,
            "backorder onbackorder preorder madetoorder buildtoorder availablefororder vorbestellung",
        ),
        (
            schema::OUT_OF_STOCK,
            "outofstock oos soldout unavailable notavailable notinstock discontinued ausverkauft \
             nichtlieferbar nichtverfugbar nichtvorratig epuise rupturedestock agotado esaurito uitverkocht",
        ),
    ];
    if cell.is_empty() {
        return None;
    }
    let counted = || Number::parse(cell).map(|number| !matches!(number, Number::Sure(..=0.0, _)));
    if let Some(is_there) = flag(cell).or_else(counted) {
        return Some(if is_there { schema::IN_STOCK } else { schema::OUT_OF_STOCK });
    }
    let word = key(cell.rsplit("schema.org/").next().unwrap_or(cell));
    WORDS.iter().find(|known| among(&word, known.1)).map(|known| known.0)
}

/// What a cell of stock says.
pub enum Stock {
    Count(Number),
    /// No count, but whether there is any, as `>10` and "sold out" tell.
    Availability(&'static str),
    /// Its product or another location keeps the count.
    Elsewhere,
}

impl Stock {
    pub fn read(cell: &str) -> Option<Self> {
        if let Some(count) = Number::parse(cell) {
            return Some(Self::Count(count));
        }
        if among(&key(cell), "parent notstocked") {
            return Some(Self::Elsewhere);
        }
        // The upper end of "<5" or "1-5", and the lower of ">10".
        let bound = cell.trim_start_matches(['<', '>', '=', '≤', '≥', '~']).rsplit('-').next()?;
        let by_bound = bound.trim().parse::<u32>().ok().map(|bound| {
            let is_none = cell.starts_with('<') && bound <= u32::from(!cell.contains('='));
            if is_none { schema::OUT_OF_STOCK } else { schema::IN_STOCK }
        });
        by_bound.or_else(|| availability(cell)).map(Self::Availability)
    }
}
