//! Lines that shops file as products and that nobody shops for: postage, fees, adjustments.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::language::split;

const FEES: &str = "postage shipping delivery carriage freight fee fees charge charges surcharge \
    discount commission adjust adjustment manual deposit handling donation rounding samples \
    versand versandkosten porto gebuhr gebuhren pfand rabatt zuschlag livraison frais remise \
    envio envios portes gastos descuento spedizione spese sconto verzending verzendkosten korting \
    toeslag statiegeld frete taxa desconto";
/// Words that may stand beside those.
const QUALIFIERS: &str = "standard express expedited priority economy free flat rate next same day \
    overnight saturday extra additional international domestic local national uk us eu europe \
    online web dotcom amazon ebay paypal bank card payment service processing packing packaging \
    p insurance protection cost costs bad debt order upgrade return of for de di du port";

/// Whether a plain name has a word for a fee, and no word for a thing: a "Carriage Clock" is no fee.
pub fn is_fee(name: &str) -> bool {
    /// Whether each listed word is a fee.
    static WORDS: LazyLock<FxHashMap<&str, bool>> = LazyLock::new(|| {
        let words = |list: &'static str, is_fee| list.split(' ').map(move |word| (word, is_fee));
        words(FEES, true).chain(words(QUALIFIERS, false)).collect()
    });
    let is_number = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
    let mut words = split(name).filter(|word| !is_number(word)).map(|word| WORDS.get(word));
    words.try_fold(false, |has_fee, is_fee| Some(has_fee | is_fee?)) == Some(true)
}

#[cfg(test)]
mod tests {
    fn is_fee(name: &str) -> bool {
        super::is_fee(&name.to_lowercase())
    }

    #[test]
    fn a_fee_names_no_thing() {
        let fees =
            ["POSTAGE", "Next Day Carriage", "Bank Charges", "Frais de port", "Versandkosten"];
        assert_eq!(fees.map(is_fee), [true; 5]);
        let things = ["Carriage Clock", "Shipping Boxes", "Manual Grinder", "Express 2", ""];
        assert_eq!(things.map(is_fee), [false; 5]);
    }
}
