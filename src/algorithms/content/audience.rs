//! Whom a product is for, where its title, handle, classes, tags or attributes tell.

use bytemuck::{Pod, Zeroable};

use super::language::split;

const MEN: u8 = 1;
const WOMEN: u8 = 2;
const ADULTS: u8 = 4;
const CHILDREN: u8 = 8;
/// A lone "W", which means women only beside products that say so.
const LETTER_W: u8 = 16;
const SEXES: u8 = MEN | WOMEN;
const AGES: u8 = ADULTS | CHILDREN;

/// In a class where this share is marked for women or for children, the rest is not for them.
const TELLING_SHARE: [(u8, f32); 2] = [(WOMEN, 0.1), (CHILDREN, 0.02)];

/// In a class where no more than this share has a mark, that mark makes a special version.
const VERSION_SHARE: f32 = 0.75;

/// A set of the bits above. Both sexes, or both ages, mean anybody.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct Marks(u8);

fn of_word(word: &str) -> u8 {
    match word {
        "men" | "mens" | "menswear" | "gents" | "gentlemen" | "homme" | "hommes" | "hombre"
        | "hombres" | "caballero" | "caballeros" | "uomo" | "uomini" | "homem" | "homens"
        | "masculino" | "masculina" | "mannen" => MEN | ADULTS,
        "women" | "womens" | "womenswear" | "woman" | "womans" | "wmns" | "ladies" | "frauen"
        | "femme" | "femmes" | "mujer" | "mujeres" | "donna" | "donne" | "mulher" | "mulheres"
        | "feminino" | "feminina" | "senhora" | "vrouwen" => WOMEN | ADULTS,
        "boys" | "jungen" | "garcon" | "garcons" | "jongens" | "menino" => MEN | CHILDREN,
        "girls" | "madchen" | "fille" | "filles" | "nina" | "ninas" | "meisjes" | "bambina"
        | "menina" => WOMEN | CHILDREN,
        "kid" | "kids" | "child" | "childs" | "children" | "childrens" | "youth" | "junior"
        | "jr" | "toddler" | "toddlers" | "infant" | "enfant" | "enfants" | "nino" | "ninos"
        | "infantil" | "bambino" | "bambini" | "crianca" | "criancas" => CHILDREN,
        "unisex" | "unisexe" | "unissex" => SEXES,
        _ if word.starts_with("herren") || word.starts_with("heren") => MEN | ADULTS,
        _ if word.starts_with("damen") || word.starts_with("dames") => WOMEN | ADULTS,
        _ if word.starts_with("kinder") => CHILDREN,
        _ => 0,
    }
}

/// Words that tell only when they stand alone: a "male to male" cable is for anybody.
fn of_whole(text: &str) -> u8 {
    match text.trim() {
        "man" | "male" | "manner" => MEN | ADULTS,
        "female" | "lady" => WOMEN | ADULTS,
        "boy" => MEN | CHILDREN,
        "girl" => WOMEN | CHILDREN,
        "baby" | "babies" | "newborn" | "bebe" => CHILDREN,
        _ => 0,
    }
}

impl Marks {
    /// Of a [plain](crate::algorithms::encode::plain) text.
    pub fn of(text: &str) -> Self {
        let letter = if text.split(' ').any(|word| word == "w") { LETTER_W } else { 0 };
        Self(split(text).fold(of_whole(text) | letter, |marks, word| marks | of_word(word)))
    }

    /// Of a plain name and id. A handle may have a "W" that the name lacks, but spells "w/" so too.
    pub fn of_product(name: &str, id: &str) -> Self {
        let has_letter = id.split('-').skip(1).any(|word| word == "w") && !name.contains("w/");
        Self::of(name).union(Self(if has_letter { LETTER_W } else { 0 })).or(Self::of(id))
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// These marks, with those of a weaker source for sex or age where these say nothing.
    pub fn or(self, weaker: Self) -> Self {
        let part = |mask: u8| if self.0 & mask != 0 { self.0 & mask } else { weaker.0 & mask };
        Self(part(SEXES) | part(AGES) | self.0 & LETTER_W)
    }

    /// Whether it is for this sex or age, and not the other.
    fn is_only(self, mark: u8) -> bool {
        self.0 & if mark & SEXES != 0 { SEXES } else { AGES } == mark
    }
}

/// Whom a product is for, and whom it is not for.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Audience {
    marks: Marks,
    not_for: u8,
    /// The marks that set it apart from the plain products of its class.
    version: u8,
    _padding: u8,
}

/// What the marks in one class say of each of its products.
#[derive(Clone, Copy, Default)]
pub struct ClassMarks {
    /// Whom an unmarked product is not for: beside "Mint Women's", a plain "Custom" is for men.
    telling: u8,
    versions: u8,
    present: u8,
}

impl ClassMarks {
    pub fn new(members: impl Iterator<Item = Marks> + Clone) -> Self {
        let (count, mut class) = (members.clone().count() as f32, Self::default());
        for (mark, telling) in TELLING_SHARE {
            let share = members.clone().filter(|marks| marks.is_only(mark)).count() as f32 / count;
            class.telling |= if share >= telling { mark } else { 0 };
            class.present |= if share > 0.0 { mark } else { 0 };
            class.versions |= if share <= VERSION_SHARE { mark } else { 0 };
        }
        class
    }
}

impl Audience {
    pub fn new(mut marks: Marks, class: ClassMarks) -> Self {
        if marks.0 & LETTER_W != 0 && class.present & WOMEN != 0 {
            marks = marks.or(Marks(WOMEN));
        }
        let excluded = |mask: u8| match marks.0 & mask {
            0 => class.telling & mask,
            own => mask & !own,
        };
        Self {
            marks,
            not_for: excluded(SEXES) | excluded(AGES),
            version: class.versions,
            _padding: 0,
        }
    }

    /// What the two audiences add to the log-odds of `other` going with this; `None` if they clash.
    pub fn fit(self, other: Self) -> Option<f32> {
        /// For each mark: the gain where both have it, and the loss where only the other has.
        const EFFECTS: [(u8, f32, f32); 3] =
            [(MEN, 0.3, 0.3), (WOMEN, 0.5, 1.0), (CHILDREN, 0.7, 2.0)];
        let mut fit = 0.0;
        for (mark, gain, loss) in EFFECTS {
            match (self.marks.is_only(mark), other.marks.is_only(mark)) {
                (true, true) => fit += gain,
                (true, false) if other.not_for & mark != 0 => return None,
                (false, true) if (self.not_for | other.version) & mark != 0 => return None,
                (false, true) => fit -= loss,
                _ => {}
            }
        }
        Some(fit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marks(text: &str) -> Marks {
        Marks::of(&text.to_lowercase())
    }

    #[test]
    fn only_audiences_that_exclude_each_other_clash() {
        let clash = |a, b| {
            let [a, b] = [a, b].map(|text| Audience::new(marks(text), ClassMarks::default()));
            assert_eq!(a.fit(b).is_none(), b.fit(a).is_none());
            a.fit(b).is_none()
        };
        assert!(clash("Men's skis", "boot-2016-womens"));
        assert!(clash("Herrenhemd", "Damenjacke"));
        assert!(clash("Women's board", "Youth helmet"));
        assert!(!clash("Men's skis", "Unisex goggles"));
        assert!(!clash("Women's coat", "Gloves for men and women"));
        assert!(!clash("Female to female coupler", "Male to male cable"));
    }

    #[test]
    fn beside_womens_versions_a_plain_product_is_not_for_women() {
        let class = ClassMarks::new(["Custom", "Ruler", "Mint Womens"].map(marks).into_iter());
        let of = |text| Audience::new(marks(text), class);
        assert_eq!(of("Custom").fit(of("Mint Womens")), None);
        assert_eq!(of("Custom").fit(of("Cruise 75 W")), None);
        assert_eq!(Audience::zeroed().fit(of("Mint Womens")), None);
        assert!(of("Custom").fit(of("Ruler Mens")).is_some());
        let handled = |name, id| Audience::new(Marks::of_product(name, id), class);
        assert_eq!(of("Custom").fit(handled("cruise 75", "cruise-75-w-boot")), None);
        assert!(of("Custom").fit(handled("rtm 75 w/ bindings", "rtm-75-w-bindings")).is_some());
    }
}
