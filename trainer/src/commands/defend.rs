//! `backdoor-lab defend`.

#[derive(clap::Args)]
pub struct Defend {}

impl Defend {
    pub fn run(self) -> anyhow::Result<()> {
        anyhow::bail!("this command is not built yet")
    }
}
