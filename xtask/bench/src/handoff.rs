//! The handoff benchmark.

pub fn run(_: &crate::Sets) -> anyhow::Result<()> {
    anyhow::bail!("this benchmark is not written yet")
}
