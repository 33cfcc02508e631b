//! Currencies, by the codes and signs that stand beside a price.

/// The ISO 4217 codes that are told from other words, such as the "VAT" of "4.80 inc VAT".
const CODES: &str = "AED ARS AUD BDT BGN BHD BOB BRL CAD CHF CLP CNY COP CRC CZK DKK DOP DZD EGP \
    EUR GBP GEL GHS GTQ HKD HUF IDR ILS INR ISK JOD JPY KES KRW KWD KZT LKR MAD MXN MYR NGN NOK NPR \
    NZD OMR PEN PHP PKR PLN QAR RON RSD RUB SAR SEK SGD THB TND TRY TWD TZS UAH UGX USD UYU VND XAF \
    XOF ZAR";

/// Each sign in lower case, with the currencies that use it.
const SIGNS: [(&str, &str); 38] = [
    ("$", "USD CAD AUD NZD SGD HKD MXN ARS CLP COP TWD"),
    ("us$", "USD"),
    ("c$", "CAD"),
    ("ca$", "CAD"),
    ("a$", "AUD"),
    ("au$", "AUD"),
    ("nz$", "NZD"),
    ("hk$", "HKD"),
    ("s$", "SGD"),
    ("r$", "BRL"),
    ("€", "EUR"),
    ("euro", "EUR"),
    ("euros", "EUR"),
    ("£", "GBP"),
    ("¥", "JPY CNY"),
    ("￥", "JPY CNY"),
    ("円", "JPY"),
    ("元", "CNY TWD"),
    ("₩", "KRW"),
    ("원", "KRW"),
    ("₹", "INR"),
    ("rs", "INR PKR LKR NPR"),
    ("kr", "SEK NOK DKK ISK"),
    ("zł", "PLN"),
    ("kč", "CZK"),
    ("ft", "HUF"),
    ("lei", "RON"),
    ("лв", "BGN"),
    ("₽", "RUB"),
    ("руб", "RUB"),
    ("₴", "UAH"),
    ("грн", "UAH"),
    ("₺", "TRY"),
    ("tl", "TRY"),
    ("₪", "ILS"),
    ("฿", "THB"),
    ("rm", "MYR"),
    ("rp", "IDR"),
];

/// The code that a word stands for or, if several currencies share it, the sign itself.
pub fn of_word(word: &str) -> Option<&'static str> {
    if word.is_empty() {
        return None;
    }
    let is_code = |code: &&str| code.eq_ignore_ascii_case(word);
    let code = (word.len() == 3).then(|| CODES.split(' ').find(is_code)).flatten();
    code.or_else(|| {
        let word = word.to_lowercase();
        let &(sign, codes) = SIGNS.iter().find(|known| known.0 == word)?;
        Some(if codes.contains(' ') { sign } else { codes })
    })
}

/// The currency that a price, or the header over it, names. A code is surer than a sign.
pub fn named_in(text: &str) -> Option<&'static str> {
    let parts =
        text.split(|c: char| c.is_ascii_digit() || c.is_whitespace() || ".,-_/()[]".contains(c));
    parts.filter(|word| !word.is_empty()).filter_map(of_word).min_by_key(|found| !is_code(found))
}

/// Whether the currency of this code is written with `sign`.
pub fn has_sign(code: &str, sign: &str) -> bool {
    SIGNS.iter().any(|known| known.0 == sign && known.1.split(' ').any(|user| user == code))
}

pub fn is_code(text: &str) -> bool {
    text.len() == 3 && text.bytes().all(|byte| byte.is_ascii_uppercase())
}
