//! The plain tables, each described by the names that its columns go by.

use super::Field::{self, *};
use crate::ingest::import::TableKind;

/// Names are [keys](super::names::keys), best first. `#` stands for a number and `*` for the rest
/// of a name. A column named with `?` is used, and is an attribute as well.
pub struct Format {
    pub kind: TableKind,
    pub title: &'static str,
    /// A table has this format if it has a column of each group of names.
    pub signature: &'static [&'static str],
    pub fields: &'static [(Field, &'static str)],
    /// One of each group must have a column.
    pub required: &'static [&'static [Field]],
    /// Which of the other columns are attributes.
    pub attributes: Attributes,
    /// The attributes that the shop shows.
    pub public: &'static str,
    /// What parts the values of a list.
    pub separators: &'static [char],
}

pub enum Attributes {
    Only(&'static str),
    AllBut(&'static str),
}

pub const PLAIN: Format = Format {
    kind: TableKind::Products,
    title: "products",
    signature: &[],
    fields: &[],
    required: &[],
    attributes: Attributes::Only(""),
    public: "brand",
    separators: &[';', '|'],
};

const NEED: &str = "need needs requires required needid neededid needed complement complements";
const OPTIONAL_NEED: &str = "optionalneed optionalneeds optionallyneeds accessories accessory \
    crosssell crosssells relatedproducts goeswith";
const CUSTOMER: &str = "customerid customer customerno customernumber customercode custid userid \
    user clientid client memberid membernumber member buyerid shopperid accountid householdid \
    householdkey customeruser kundennummer kunde";
const CONTACT: &str = "email customeremail emailaddress billingemail buyeremail customername buyer";

pub const PRODUCTS: Format = Format {
    fields: &[
        (
            Id,
            "id productid itemid sku productsku itemsku productcode itemcode stockcode articleid \
             articlenumber articleno itemnumber itemno productnumber productno partnumber partno \
             code reference ref asin uniqid uuid artikelnummer artnr référence referencia código codigo codice handle",
        ),
        (Sku, "sku productsku itemsku"),
        (Alias, "gtin gtin# ean ean# upc barcode isbn isbn# mpn"),
        (
            Name,
            "name productname title producttitle itemname itemtitle displayname product item label \
             labels article articlename bezeichnung produktname désignation libellé naam nom nombre nome ?model ?modelname",
        ),
        (
            Description,
            "description productdescription itemdescription longdescription beschreibung",
        ),
        (
            Level,
            "level# categorylevel# category# catlevel# cat# ?department maincategory subcategory \
             subcategory# subsubcategory ?aisle",
        ),
        (
            Category,
            "category categories categorypath productcategory productcategories categoryname \
             categoryid categorycode class classes classid unspsc unspsccode commoditycode isa \
             googleproductcategory productgroup kategorie warengruppe catégorie categorie \
             categoria categoría ?producttype ?type ?typename",
        ),
        (
            Price,
            "price unitprice sellingprice salesprice retailprice currentprice productprice \
             regularprice listprice saleprice preis verkaufspreis prixttc prix precio prezzo prijs",
        ),
        (SalePrice, "saleprice specialprice discountedprice"),
        (
            Stock,
            "stock stockquantity stockqty stocklevel stockcount quantityinstock unitsinstock \
             inventory inventoryquantity inventorylevel onhand quantityonhand qtyonhand \
             quantityavailable availablequantity qty bestand lagerbestand",
        ),
        (Availability, "availability instock isinstock available isavailable stockstatus"),
        (
            Year,
            "year productionyear yearofproduction releaseyear modelyear yearreleased releasedate \
             jahr baujahr",
        ),
        (Need, NEED),
        (OptionalNeed, OPTIONAL_NEED),
        (
            Published,
            "?published ?ispublished ?status ?active ?isactive ?enabled ?visible ?visibility",
        ),
        (Hidden, "hidden ishidden discontinued"),
        (VariantOf, "variantof isvariantof parentsku parentproductid itemgroupid parentid parent"),
    ],
    attributes: Attributes::AllBut("upsell upsells"),
    ..PLAIN
};

pub const CLASSES: Format = Format {
    kind: TableKind::Classes,
    title: "classes",
    fields: &[
        (Id, "id classid categoryid class category code key"),
        (Name, "name classname categoryname label title"),
        (
            IsA,
            "isa subclassof parent parents parentid parentclass parentcategory parentcategoryid \
             parentcode parentkey superclass broader",
        ),
        (Need, NEED),
        (OptionalNeed, OPTIONAL_NEED),
        (Description, "description definition"),
    ],
    required: &[&[Id, Name]],
    ..PLAIN
};

pub const NEEDS: Format = Format {
    kind: TableKind::Needs,
    title: "needs",
    fields: &[
        (Id, "id class classid category categoryid product productid sku item code from source"),
        (Need, "need needs requires needid neededid needed complement complements to target"),
        (OptionalNeed, OPTIONAL_NEED),
        (Quantity, "quantity qty count"),
        (Optional, "optional isoptional"),
        (MetBy, "metby"),
        (Description, "note notes comment reason why"),
    ],
    required: &[&[Id], &[Need, OptionalNeed]],
    ..PLAIN
};

pub const ORDERS: Format = Format {
    kind: TableKind::Orders,
    title: "orders",
    fields: &[
        (
            OrderId,
            "orderid ordernumber orderno ordernr order orderref orderreference invoiceno invoiceid \
             invoicenumber invoice transactionid transactionno transaction basketid basket cartid \
             receiptid receiptno receiptnumber receipt billno ticketid saleid salesordernumber \
             incrementid amazonorderid tid bestellnummer rechnungsnummer",
        ),
        (
            ProductId,
            "productid sku productsku itemsku lineitemsku stockcode productcode productno \
             productnumber itemcode itemproductid itemid itemno itemnumber articleid articlenumber \
             asin product item article artikelnummer",
        ),
        (Products, "products items productids itemids skus"),
        (
            Name,
            "productname itemname lineitemname producttitle itemtitle itemdescription \
             productdescription description product item",
        ),
        (CustomerId, CUSTOMER),
        (Contact, CONTACT),
        (
            Quantity,
            "quantity qty itemquantity lineitemquantity quantityordered qtyordered orderquantity \
             quantitypurchased units menge anzahl",
        ),
        (Price, "unitprice price itemprice priceeach lineitemprice productprice itemcost preis"),
        (
            Date,
            "date orderdate invoicedate transactiondate purchasedate dateofsale saledate datetime \
             timestamp createdat orderedat purchasedat created datecreated ordertime time datum \
             bestelldatum",
        ),
        (Status, "status orderstatus financialstatus"),
        (Cancelled, "cancelled canceled cancelledat canceledat returned isreturn refunded"),
    ],
    required: &[&[OrderId, CustomerId, Contact], &[OrderId, Date], &[ProductId, Products, Name]],
    ..PLAIN
};

/// With no header, every cell is a product.
pub const BASKETS: Format = Format {
    kind: TableKind::Baskets,
    title: "baskets",
    fields: &[
        (OrderId, "orderid order basketid basket transactionid transaction tid id"),
        (Item, "item# product#"),
    ],
    ..PLAIN
};

pub const CUSTOMERS: Format = Format {
    kind: TableKind::Customers,
    title: "customers",
    fields: &[
        (Id, "id"),
        (CustomerId, CUSTOMER),
        (Contact, CONTACT),
        (Segment, "segment customersegment customergroup customertype group"),
    ],
    required: &[&[Id, CustomerId, Contact]],
    attributes: Attributes::AllBut(
        "*name* *mail* *phone* *mobile* tel fax *address* *street* *zip* *postcode* *postal* *city* \
         town *contact* *company* *birth* dob note notes comment* ip password* iban *card* ssn \
         billing* shipping* first last",
    ),
    ..PLAIN
};

pub const RULES: Format = Format {
    kind: TableKind::Rules,
    title: "compatibility rules",
    signature: &["class", "attribute", "test"],
    fields: &[
        (Class, "class"),
        (Attribute, "attribute"),
        (Test, "test"),
        (OtherClass, "otherclass"),
        (OtherAttribute, "otherattribute"),
        (Factor, "factor"),
        (Plus, "plus"),
        (Value, "value"),
    ],
    required: &[&[Class], &[Attribute], &[Test]],
    ..PLAIN
};

pub const UNSPSC: Format = Format {
    kind: TableKind::Unspsc,
    title: "UNSPSC list",
    fields: &[
        (Id, "code unspsc unspsccode commoditycode commodity"),
        (
            Name,
            "title name unspsctitle commoditytitle commodityname label unspscdescription description",
        ),
        (Key, "key"),
        (ParentKey, "parentkey"),
        (IsA, "parent parentcode"),
        (Description, "definition description"),
    ],
    required: &[&[Id]],
    ..PLAIN
};

/// Its codes and titles pair up by level.
pub const WIDE_UNSPSC: Format = Format {
    signature: &[
        "segment segmentcode segmentid",
        "family familycode familyid",
        "class classcode classid",
    ],
    fields: &[],
    required: &[],
    ..UNSPSC
};

pub const TAXONOMY: Format = Format {
    kind: TableKind::Taxonomy,
    title: "taxonomy",
    fields: &[
        (Id, "id categoryid code gid"),
        (
            Level,
            "level# categorylevel# category# catlevel# cat# department maincategory subcategory \
             subcategory# subsubcategory aisle",
        ),
        (Path, "path categorypath fullpath fullname breadcrumb category"),
    ],
    required: &[&[Path, Level]],
    ..PLAIN
};
