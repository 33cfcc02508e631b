//! The codes of UN/CEFACT Recommendation 20, which schema.org, GoodRelations and BMEcat use for units.

const UNITS: [(&str, &str); 28] = [
    ("C62", ""),
    ("H87", ""),
    ("GRM", "g"),
    ("KGM", "kg"),
    ("MGM", "mg"),
    ("LBR", "lb"),
    ("ONZ", "oz"),
    ("MMT", "mm"),
    ("CMT", "cm"),
    ("MTR", "m"),
    ("INH", "in"),
    ("FOT", "ft"),
    ("MLT", "ml"),
    ("LTR", "l"),
    ("WTT", "W"),
    ("KWT", "kW"),
    ("VLT", "V"),
    ("HTZ", "Hz"),
    ("MHZ", "MHz"),
    ("A86", "GHz"),
    ("AMP", "A"),
    ("CEL", "°C"),
    ("BAR", "bar"),
    ("MTK", "m²"),
    ("HUR", "h"),
    ("P1", "%"),
    ("4L", "MB"),
    ("E34", "GB"),
];

/// A unit's symbol, or the text itself if it is no known code.
pub fn symbol(code: &str) -> &str {
    UNITS.iter().find(|known| known.0 == code).map_or(code, |known| known.1)
}
