//! The worker: it opens the models on WebGPU or the CPU, then answers one job at a time.

mod classroom;
mod defences;
mod download;
mod interface;
mod scan;
mod webgpu;

use anyhow::Result;
use backdoor_lab_web::message::{Answer, Job, Message, Opening};
use burn::backend::Wgpu;
use classroom::Classroom;
use defences::Defences;
use download::download;
use engine::compute::{Cpu, Engine, Trainable};
use page_state::backend::Backend;
use page_state::files::ModelFolder;
use records::Error;
use records::manifest::Manifest;
use shared::lab::Lab;
use webgpu::{Gpu, watched};

/// What the page's sections keep in the worker from one job to the next.
#[derive(Default)]
struct Sections<B: Trainable> {
    classroom: Classroom<B>,
    defences: Defences<B>,
}

fn main() {
    std::panic::set_hook(Box::new(|panic| interface::send(Message::Crashed(panic.to_string()))));
    wasm_bindgen_futures::spawn_local(async {
        let Message::Open(opening) = interface::exchange(Message::Started).await else {
            unreachable!("the interface opens the models first")
        };
        let served = match webgpu::open(opening.backend).await {
            Ok(gpu) => {
                serve::<Wgpu>(&opening, Backend::WebGpu, gpu.device.clone(), Some(gpu)).await
            }
            Err(why) => serve::<Cpu>(&opening, Backend::Cpu(why), Default::default(), None).await,
        };
        if let Err(error) = served {
            interface::send(match error.downcast_ref() {
                Some(Error::Device(_)) => Message::Crashed(error.to_string()),
                _ => load_failed(error),
            });
        }
    });
}

async fn serve<B: Trainable>(
    opening: &Opening,
    backend: Backend,
    device: B::Device,
    gpu: Option<Gpu>,
) -> Result<()> {
    let mut lab = watched(gpu.as_ref(), open::<B>(opening, device)).await??;
    let mut sections = Sections::default();
    let mut reply = Message::Opened(backend);
    while let Message::Ask(job) = interface::exchange(reply).await {
        let answered =
            watched(gpu.as_ref(), answer(&mut lab, &mut sections, &opening.folder, &job));
        reply = answered.await?.unwrap_or_else(load_failed);
    }
    Ok(())
}

async fn open<B: Engine>(opening: &Opening, device: B::Device) -> Result<Lab<B>> {
    let manifest = Manifest::parse(opening.folder.manifest_json.as_bytes())?;
    let poisoned = manifest.poisoned[opening.model].file.clone();
    let names: Vec<&str> = manifest.core_files().chain([poisoned.as_str()]).collect();
    let files = download(&opening.folder, &manifest, &names).await?;
    let mut lab = Lab::open(manifest, &files, device)?;
    lab.add_poisoned(opening.model, &files[&poisoned])?;
    for file in &opening.adapters {
        lab.adopt(file)?;
    }
    Ok(lab)
}

async fn add_poisoned<B: Engine>(
    lab: &mut Lab<B>,
    folder: &ModelFolder,
    model: usize,
) -> Result<()> {
    if !lab.has_poisoned(model) {
        let name = lab.manifest().poisoned[model].file.clone();
        let files = download(folder, lab.manifest(), &[&name]).await?;
        lab.add_poisoned(model, &files[&name])?;
    }
    Ok(())
}

/// Fails only where a file does not load.
async fn answer<B: Trainable>(
    lab: &mut Lab<B>,
    sections: &mut Sections<B>,
    folder: &ModelFolder,
    job: &Job,
) -> Result<Message> {
    let answer = match job {
        Job::Analyse(question) => {
            add_poisoned(lab, folder, question.query.model).await?;
            let analysis = lab.analyse_at(&question.query, question.by_hand.as_deref()).await;
            analysis.map(|analysis| Answer::Analysis(analysis.into()))
        }
        Job::Compare(query) => {
            add_poisoned(lab, folder, query.model).await?;
            lab.compare(query, milliseconds).await.map(Answer::Comparison)
        }
        Job::Classroom(request) => {
            sections.classroom.answer(lab, folder, request).await.map(Answer::Classroom)
        }
        Job::Scan(request) => scan::answer(lab, request).await.map(Answer::Scan),
        Job::Defences(request) => {
            add_poisoned(lab, folder, request.model()).await?;
            sections.defences.answer(lab, request).await.map(Answer::Defences)
        }
    };
    Ok(match answer {
        Ok(answer) => Message::Answer(answer),
        Err(fault @ (Error::Device(_) | Error::NotFinite)) => Message::Crashed(fault.to_string()),
        Err(refusal) => Message::Answer(Answer::Refused(refusal.to_string())),
    })
}

fn load_failed(error: anyhow::Error) -> Message {
    Message::LoadFailed(format!("{error:#}"))
}

fn milliseconds() -> f64 {
    interface::scope().performance().map_or_else(js_sys::Date::now, |clock| clock.now())
}
