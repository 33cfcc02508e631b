//! Writes an evaluation's splits and answers, so that other tools can be scored on the same.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde_json::{Value, json};

use crate::algorithms::evaluate::{Case, Split, Task};
use crate::algorithms::recommend::Strategy;
use crate::data::catalogue::Node;
use crate::data::field::FieldProblem;
use crate::data::history::History;
use crate::engine::Error;
use crate::engine::view::View;
use crate::semantic::export::spreadsheet_text;

pub struct Keeper<'a> {
    pub folder: &'a Path,
    pub suffix: &'a str,
    pub view: &'a View,
}

impl Keeper<'_> {
    fn write(
        &self,
        stem: &str,
        ending: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
        let path = self.folder.join(format!("{stem}{}.{ending}", self.suffix));
        let written = std::fs::create_dir_all(self.folder).and_then(|()| {
            let mut file = BufWriter::new(File::create(&path)?);
            write(&mut file)?;
            file.flush()
        });
        let cause = |error| format!("cannot write {}: {error}", path.display());
        written.map_err(|error| FieldProblem::Invalid(cause(error)).of("keep").into())
    }

    /// A JSON line for each case, under the id that joins requests, truths and answers.
    fn lines(
        &self,
        task: Task,
        ending: &str,
        lines: impl Iterator<Item = Value>,
    ) -> Result<(), Error> {
        self.write(&task.name(), ending, |out| {
            lines.enumerate().try_for_each(|(number, mut line)| {
                line["id"] = format!("{}-{number}", task.name()).into();
                writeln!(out, "{line}")
            })
        })
    }

    fn ids(&self, nodes: &[Node]) -> Vec<String> {
        nodes.iter().map(|&node| self.view.catalogue.id(node).into()).collect()
    }

    pub fn split(&self, split: &Split) -> Result<(), Error> {
        self.write(&split.name, "csv", |out| self.orders(&split.training, out))?;
        if !split.cold.is_empty() {
            self.write("cold_products", "txt", |out| {
                self.ids(&split.cold).iter().try_for_each(|id| writeln!(out, "{id}"))
            })?;
        }
        for (task, cases) in &split.tasks {
            let customer = |case: &Case| {
                case.customer.map(|customer| self.view.history().customer_name(customer))
            };
            let request =
                |case: &Case| json!({"basket": self.ids(&case.basket), "customer": customer(case)});
            self.lines(*task, "requests.jsonl", cases.iter().map(request))?;
            self.lines(
                *task,
                "truth.jsonl",
                cases.iter().map(|case| json!({"items": self.ids(&case.truth)})),
            )?;
        }
        Ok(())
    }

    pub fn answers(
        &self,
        task: Task,
        strategy: Strategy,
        answers: &[Vec<Node>],
    ) -> Result<(), Error> {
        let line = |answer: &Vec<Node>| json!({"items": Vec::from_iter(self.ids(answer).into_iter().map(|id| json!({"id": id})))});
        self.lines(task, &format!("{strategy}.jsonl"), answers.iter().map(line))
    }

    fn orders(&self, history: &History, out: impl Write) -> io::Result<()> {
        let mut table = csv::Writer::from_writer(out);
        table.write_record(["order_id", "customer_id", "product_id", "date"])?;
        for (order, basket) in history.baskets().iter().enumerate() {
            let customer = spreadsheet_text(
                history.buyer(order).map_or("", |buyer| history.customer_name(buyer)),
            );
            let time = history.time(order).and_then(|time| jiff::Timestamp::from_second(time).ok());
            let (id, date) = (
                (order + 1).to_string(),
                time.map(|time| time.strftime("%F %T").to_string()).unwrap_or_default(),
            );
            for product in self.ids(basket) {
                table.write_record([&id, &*customer, &*spreadsheet_text(&product), &date])?;
            }
        }
        table.flush()
    }
}
