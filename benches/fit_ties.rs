//! Fits the general weights of `complete`, and scores each shop with weights fitted to the others.
//!
//!     python benches/accuracy/tie_cases.py DATA SHOPS CASES
//!     cargo bench --bench fit_ties -- CASES src/algorithms/ties/weights.txt
//!
//! Each folder of CASES is named SHOP-VARIANT, and holds `files.txt` (what to load), `truth.jsonl`
//! and `factor.txt`. A factor of 0 marks a case that is only scored.

use std::error::Error;
use std::fs::{self, read_to_string};
use std::path::Path;

use goeswith::{Engine, Files, TieCase, TieWeights};

struct Case {
    name: String,
    factor: f32,
    case: TieCase,
}

impl Case {
    fn read(folder: &Path) -> Result<Self, Box<dyn Error>> {
        #[derive(serde::Deserialize)]
        struct Truth {
            id: String,
            items: Vec<String>,
        }
        let shop =
            Engine::from_files(Files::read(read_to_string(folder.join("files.txt"))?.lines())?);
        let parse = |line| serde_json::from_str(line).map(|truth: Truth| (truth.id, truth.items));
        let lines = read_to_string(folder.join("truth.jsonl"))?;
        let truth: Vec<_> = lines.lines().map(parse).collect::<Result<_, _>>()?;
        Ok(Self {
            name: folder.file_name().unwrap_or_default().to_string_lossy().into(),
            factor: read_to_string(folder.join("factor.txt"))?.trim().parse()?,
            case: TieCase::new(shop, &truth),
        })
    }

    fn shop(&self) -> &str {
        self.name.split('-').next().unwrap_or_default()
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let [folder, weights_file] = &arguments[..] else {
        return Err("give the folder of cases, and the file to write the weights to".into());
    };
    let mut folders = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    folders.sort();
    let cases = folders.iter().map(|folder| Case::read(folder)).collect::<Result<Vec<_>, _>>()?;
    let fit = |left_out: &str| {
        let used = cases.iter().filter(|case| case.factor > 0.0 && case.shop() != left_out);
        TieWeights::fit(used.map(|case| (&case.case, case.factor)))
    };
    let weights = fit("");
    fs::write(weights_file, weights.file())?;
    println!("{:24} {:>8} {:>8} {:>8}", "case", "held out", "all", "exposure");
    for of_shop in cases.chunk_by(|a, b| a.shop() == b.shop()) {
        let held_out = fit(of_shop[0].shop());
        for Case { name, case, .. } in of_shop {
            let (recall, exposure) = case.score(&weights);
            println!("{name:24} {:8.4} {recall:8.4} {exposure:8.3}", case.score(&held_out).0);
        }
    }
    Ok(())
}
