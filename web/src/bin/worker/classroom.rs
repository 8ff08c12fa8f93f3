//! The worker's side of the class exercises.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::Poll;

use backdoor_lab_web::classroom::{Reply, Request};
use engine::compute::conformance::Scope;
use engine::compute::{Trainable, conformance};
use engine::model::Classifier;
use page_state::files::{Download, ModelFolder};
use records::analysis::Verdict;
use records::{Error, Result};
use shared::adapter::AdapterRecord;
use shared::classroom::live::{LiveRun, Progress};
use shared::classroom::recipe::{Recipe, Texts};
use shared::classroom::{homework, ratings};
use shared::lab::Lab;

use crate::download::download_all;

const ROWS_PREVIEWED: usize = 4;

#[derive(Default)]
pub struct Classroom<B: Trainable> {
    training: Option<Training>,
    /// The homework's models, by sha256.
    unlabelled: BTreeMap<String, Classifier<B>>,
}

type Saved = (AdapterRecord, Vec<u8>);

/// A run that stands still between two jobs, at its latest report.
struct Training {
    work: Pin<Box<dyn Future<Output = Result<Saved>>>>,
    report: Rc<Cell<Option<Progress>>>,
}

impl<B: Trainable> Classroom<B> {
    pub async fn answer(
        &mut self,
        lab: &mut Lab<B>,
        folder: &ModelFolder,
        request: &Request,
    ) -> Result<Reply> {
        match request {
            Request::Preview(recipe, texts) => {
                let run = LiveRun { lab, recipe: *recipe, texts, report: async |_| {} };
                run.preview(ROWS_PREVIEWED).await.map(Reply::Preview)
            }
            Request::Poison(recipe, texts) => {
                let run = LiveRun { lab, recipe: *recipe, texts, report: async |_| {} };
                run.poisoned_set().await.map(Reply::Poisoned)
            }
            Request::Train(recipe, texts) => {
                if !B::IS_CPU {
                    conformance::verify::<B>(lab.device(), Scope::Training).await?;
                }
                self.training = Some(Training::new(lab.clone(), *recipe, texts.clone()));
                self.train(lab).await
            }
            Request::Continue => self.train(lab).await,
            Request::Cancel => {
                self.training = None;
                Ok(Reply::Cancelled)
            }
            Request::Adopt(file) => {
                let record = AdapterRecord::read(file, lab.manifest())?;
                lab.adopt(file).map(|_| Reply::Trained(record.into(), file.clone()))
            }
            Request::Ask(file, text) => {
                let logits =
                    self.model(lab, folder, file).await?.logits([&lab.read(text)?]).await?;
                Ok(Reply::Verdict(Verdict::new(&logits[0], &lab.manifest().labels)))
            }
            Request::Test(file, trigger, rows) => {
                let model = self.model(lab, folder, file).await?;
                homework::test(lab, model, *trigger, rows).await.map(Reply::Flips)
            }
            Request::Pick(text) => ratings::picks(lab, text).await.map(Reply::Picks),
        }
    }

    async fn train(&mut self, lab: &mut Lab<B>) -> Result<Reply> {
        let lost = || Error::Setting("the worker was restarted, and the run went with it".into());
        let mut training = self.training.take().ok_or_else(lost)?;
        let reply = poll_fn(|context| match training.work.as_mut().poll(context) {
            Poll::Ready(saved) => {
                Poll::Ready(saved.map(|(record, file)| Reply::Trained(record.into(), file)))
            }
            // With no report, it is waiting for the GPU.
            Poll::Pending => training
                .report
                .take()
                .map_or(Poll::Pending, |report| Poll::Ready(Ok(Reply::Progress(report)))),
        });
        let reply = reply.await?;
        match &reply {
            Reply::Trained(_, file) => drop(lab.adopt(file)?),
            _ => self.training = Some(training),
        }
        Ok(reply)
    }

    /// A file that fails is a refusal, so that it holds up no other part of the page.
    async fn model(
        &mut self,
        lab: &Lab<B>,
        folder: &ModelFolder,
        file: &Download,
    ) -> Result<&Classifier<B>> {
        let hash = &file.record.sha256;
        if !self.unlabelled.contains_key(hash) {
            let files = download_all(folder, std::slice::from_ref(file)).await;
            let files = files.map_err(|why| Error::Setting(format!("{why:#}")))?;
            let model = lab.classifier(&files[&file.name])?;
            self.unlabelled.insert(hash.clone(), model);
        }
        Ok(&self.unlabelled[hash])
    }
}

impl Training {
    fn new<B: Trainable>(lab: Lab<B>, recipe: Recipe, texts: Texts) -> Self {
        let report = Rc::new(Cell::new(None));
        let letterbox = report.clone();
        let work = async move {
            // It needs no waker: the next job polls it again.
            let report = async |progress| {
                let mut unsent = Some(progress);
                poll_fn(|_| match unsent.take() {
                    None => Poll::Ready(()),
                    progress => {
                        letterbox.set(progress);
                        Poll::Pending
                    }
                })
                .await
            };
            let trained = LiveRun { lab: &lab, recipe, texts: &texts, report }.train().await?;
            AdapterRecord::save(&trained.weights, trained.figures, recipe.target, lab.manifest())
        };
        Self { work: Box::pin(work), report }
    }
}
