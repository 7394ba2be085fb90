use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use terrain_core::stream::*;

use super::{ANY, Rig};
use crate::scenery::seeded;

/// Takes steps of `micros` for as long as the budget allows, and counts them.
fn spend(rig: &Rig, share: &Share, backlog: Backlog, micros: u64) -> usize {
    let step = || {
        let _timer = share.allows(backlog).then(|| share.timer())?;
        rig.pass(Duration::from_micros(micros));
        Some(())
    };
    std::iter::from_fn(step).count()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn clients_share_one_budget_and_none_starves(
        costs in vec(prop_oneof![5..100_u64, 100..3000_u64], 1..12),
        is_loading: bool,
        urgent in prop_oneof![Just(0), 0..6000_u64],
    ) {
        let rig = Rig::new(1);
        let shares = Vec::from_iter(costs.iter().map(|_| Share::new(&rig.streamer)));
        let (backlog, budget) = match is_loading {
            true => (Backlog::Loading, LOADING_BUDGET),
            false => (Backlog::Steps(1000), TRAVEL_BUDGET),
        };
        let [urgent, longest] = [urgent, *costs.iter().max().unwrap()].map(Duration::from_micros);
        let mut waits = vec![0; costs.len()];
        for _ in 0..60 {
            rig.next_frame();
            let (began, timer) = (rig.now(), shares[0].timer());
            rig.pass(urgent);
            drop(timer);
            for ((share, &cost), wait) in shares.iter().zip(&costs).zip(&mut waits) {
                *wait = if spend(&rig, share, backlog, cost) > 0 { 0 } else { *wait + 1 };
                prop_assert!(*wait <= costs.len());
            }
            // The step that runs over, and the one that is owed to the first in the line.
            prop_assert!(rig.now() - began <= (budget + longest).max(urgent) + longest);
        }
    }

    #[test]
    fn a_load_gets_more_time_than_travel(cost in 20..200_u64) {
        let rig = Rig::new(1);
        let mut client = Client::new(&rig.streamer, 1000);
        let mut first_frame = |keys: std::ops::Range<u32>| {
            keys.for_each(|key| client.want(key, ANY));
            client.dispatch(|_| || ());
            rig.run_all();
            let mut times = Vec::new();
            while !client.is_settled() {
                rig.next_frame();
                let began = rig.now();
                client.receive(|_| rig.pass(Duration::from_micros(cost)));
                times.push(rig.now() - began);
            }
            times[0]
        };
        prop_assert!(first_frame(0..400) >= LOADING_BUDGET);
        prop_assert!(first_frame(400..450) <= TRAVEL_BUDGET + Duration::from_micros(cost));
        prop_assert!(first_frame(450..453) <= Duration::from_micros(2 * cost));
    }
}

#[test]
fn a_caller_that_waits_within_one_frame_gets_time_again() {
    let rig = Rig::new(1);
    let share = Share::new(&rig.streamer);
    let steps = || spend(&rig, &share, Backlog::Loading, 1000);
    assert_eq!([steps(), steps()], [4, 0]);
    rig.pass(Duration::from_millis(50));
    assert_eq!(steps(), 4);
}

#[test]
fn a_load_gets_less_time_until_a_stroke_has_ended() {
    let rig = Rig::new(1);
    let share = Share::new(&rig.streamer);
    rig.streamer.note_stroke();
    for budget in [STROKE_BUDGET, STROKE_BUDGET, LOADING_BUDGET] {
        let steps = spend(&rig, &share, Backlog::Loading, 100);
        assert_eq!(steps as u128, budget.as_micros() / 100);
        rig.next_frame();
    }
}
