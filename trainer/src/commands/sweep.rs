//! `backdoor-lab sweep`.

#[derive(clap::Args)]
pub struct Sweep {}

impl Sweep {
    pub fn run(self) -> anyhow::Result<()> {
        anyhow::bail!("this command is not built yet")
    }
}
