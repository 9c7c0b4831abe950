//! `graphhost check`.

use clap::Args;
use graphhost_job::{Check, Checked, Error, Finding, user_cache};

use crate::display::{aligned, clear};
use crate::flags::{InputFlags, SessionFlags};
use crate::run::{AlgorithmFlags, LimitFlags};

/// Test that an algorithm's answer does not depend on blocks, instances, shards or the order of messages
#[derive(Args)]
#[command(mut_arg("input", |input| input.required_unless_present(clap::builder::Resettable::Reset).help("The edges [default: a generated graph]")))]
pub struct CheckArgs {
    #[command(flatten)]
    algorithm: AlgorithmFlags,
    /// The relative difference between two reals that is put down to rounding
    #[arg(long, value_name = "X", default_value = "1e-4", value_parser = parse_tolerance)]
    tolerance: f64,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    session: SessionFlags,
}

fn parse_tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|tolerance| (0.0..1.0).contains(tolerance)).ok_or("write a number from 0 to below 1")
}

pub fn run(args: CheckArgs) -> Result<(), Error> {
    let AlgorithmFlags { algorithm, params, seed } = args.algorithm;
    let (input, limits) = (args.input.try_into()?, args.limits.with(&args.session));
    let check = Check { algorithm, params, input, seed, tolerance: args.tolerance, limits, cache: user_cache() };
    let (session, display) = args.session.start()?;
    let Checked { algorithm, generated_by, chosen, findings } = check.run(&session, display.clone())?;
    if let Some(command) = generated_by {
        let params: String = chosen.iter().map(|(name, id)| format!(", with -p {name}={id}")).collect();
        display.summarise(&format!("Ran on the edges of `graphhost generate {command}`{params}"));
    }
    clear();
    let lines = findings.iter().map(|(variation, finding)| match finding {
        Finding::Same => [variation.to_string(), "same".into()],
        Finding::Differs(difference) => [variation.to_string(), format!("DIFFERS: {difference}")],
        Finding::Skipped(reason) => [variation.to_string(), format!("not run: {reason}")],
    });
    crate::print(&aligned("", lines))?;
    if let Some((variation, _)) = findings.iter().find(|(_, finding)| matches!(finding, Finding::Differs(_))) {
        let cause = variation.likely_cause();
        return Err(Error::Failed(format!("{algorithm} gives another answer with {variation}. Most likely {cause}")));
    }
    display.summarise(&format!("{algorithm} gave the same answer each time"));
    Ok(())
}
