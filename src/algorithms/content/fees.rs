//! Lines that shops file as products and that nobody shops for: postage, fees, adjustments.

use super::language::split;
use crate::algorithms::encode::plain;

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

/// Whether a name has a word for a fee, and no word for a thing: a "Carriage Clock" is no fee.
pub fn is_fee(name: &str) -> bool {
    const MAX_LENGTH: usize = 48;
    if name.len() > MAX_LENGTH {
        return false;
    }
    let is_in = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    let is_neutral =
        |word: &str| is_in(QUALIFIERS, word) || word.bytes().all(|b| b.is_ascii_digit());
    let name = plain(name);
    let mut telling = split(&name).filter(|word| !is_neutral(word)).peekable();
    telling.peek().is_some() && telling.all(|word| is_in(FEES, word))
}

#[cfg(test)]
mod tests {
    use super::is_fee;

    #[test]
    fn a_fee_names_no_thing() {
        let fees =
            ["POSTAGE", "Next Day Carriage", "Bank Charges", "Frais de port", "Versandkosten"];
        assert_eq!(fees.map(is_fee), [true; 5]);
        let things = ["Carriage Clock", "Shipping Boxes", "Manual Grinder", "Express 2", ""];
        assert_eq!(things.map(is_fee), [false; 5]);
    }
}
