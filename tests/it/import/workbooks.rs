//! What a spreadsheet shows and its cells do not hold.

use std::io::{Cursor, Write};

use super::{assert_reads, catalogue};
use crate::support::assert_has;

/// A workbook of sheets, each given as its rows and its merged ranges. In a row, cells are parted by
/// commas; `=` starts a formula with no value, and `0:` a number in the format 00000.
fn workbook(sheets: &[(&str, &[&str])]) -> Vec<u8> {
    let relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: &str, kind, target: &str| {
        format!("<Relationship Id='{id}' Type='{relations}/{kind}' Target='{target}'/>")
    };
    let cell = |text: &str| match (text.strip_prefix('='), text.strip_prefix("0:")) {
        (Some(formula), _) => format!("<c><f>{formula}</f><v/></c>"),
        (_, Some(number)) => format!("<c s='1'><v>{number}</v></c>"),
        _ => format!("<c t='inlineStr'><is><t>{text}</t></is></c>"),
    };
    let (mut parts, mut index, mut links) = (Vec::new(), String::new(), String::new());
    for (at, (rows, merges)) in sheets.iter().enumerate() {
        let rows = rows
            .lines()
            .map(|row| format!("<row>{}</row>", String::from_iter(row.split(',').map(cell))));
        let merges =
            String::from_iter(merges.iter().map(|range| format!("<mergeCell ref='{range}'/>")));
        let sheet = format!(
            "<worksheet><sheetData>{}</sheetData><mergeCells>{merges}</mergeCells></worksheet>",
            String::from_iter(rows)
        );
        parts.push((format!("xl/worksheets/{at}.xml"), sheet));
        index += &format!("<sheet name='S{at}' r:id='r{at}'/>");
        links += &link(&format!("r{at}"), "worksheet", &format!("worksheets/{at}.xml"));
    }
    let styles = "<styleSheet><numFmts><numFmt numFmtId='164' formatCode='00000'/></numFmts>\
        <cellXfs><xf numFmtId='0'/><xf numFmtId='164'/></cellXfs></styleSheet>";
    parts.extend([
        (
            "_rels/.rels".into(),
            format!(
                "<Relationships>{}</Relationships>",
                link("r", "officeDocument", "xl/workbook.xml")
            ),
        ),
        (
            "xl/workbook.xml".into(),
            format!("<workbook xmlns:r='{relations}'><sheets>{index}</sheets></workbook>"),
        ),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{links}</Relationships>")),
        ("xl/styles.xml".into(), styles.into()),
    ]);
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn merged_cells_and_padded_numbers_read_as_shown() {
    let rows = "Category,SKU,Price,\n,,Retail,Trade\nSaws,0:7,9,5\n,0:8,8,4\nFiles,0:123456,2,1";
    let file = workbook(&[(rows, &["A1:A2", "B1:B2", "C1:D1", "A3:A4"])]);
    assert_reads(
        file,
        &["00007|00007|Saws|9.00|", "00008|00008|Saws|8.00|", "123456|123456|Files|2.00|"],
    );
}

#[test]
fn a_formula_with_no_value_is_pointed_out() {
    let (products, said) = catalogue(workbook(&[("id,price\na,=2*3", &[])]), &[]);
    assert_eq!(products, ["a|a|||"]);
    assert_has(&said, &["no saved value", "row 2, column 2"]);
}

#[test]
fn products_of_one_name_on_two_sheets_stay_apart() {
    let file = workbook(&[("name,price\nLarge,3", &[]), ("name,price\nLarge,7", &[])]);
    assert_reads(file, &["Large #2|Large||7.00|", "Large|Large||3.00|"]);
}
