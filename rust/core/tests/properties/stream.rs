mod budget;
mod clients;
mod rig;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::channel;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use glam::{DVec2, I64Vec2};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use terrain_core::math::{Area, Span};
use terrain_core::stream::*;

use crate::scenery::*;
pub use rig::Rig;

const ANY: Priority = Class::Ground.ranked(0);

fn priority() -> impl Strategy<Value = Priority> {
    use Class::*;
    let classes = vec![Collision, Ground, Plants, Navigation, Prefetch, Idle];
    (select(classes), 0..4_u32).prop_map(|(class, rank)| class.ranked(rank))
}

fn taken<K: Copy + Eq + std::hash::Hash>(client: &mut Client<K, ()>) -> Vec<K> {
    let mut keys = Vec::new();
    client.receive(|it| keys.push(it.key));
    keys
}

#[derive(Clone, Debug)]
enum Action {
    Want(u8, Priority),
    Release(u8),
    Change(u8),
    MakeNow(u8),
    Dispatch,
    Run(usize),
    Receive,
}

fn action() -> impl Strategy<Value = Action> {
    prop_oneof![
        3 => (0..8_u8, priority()).prop_map(|(key, priority)| Action::Want(key, priority)),
        1 => (0..8_u8).prop_map(Action::Release),
        2 => (0..8_u8).prop_map(Action::Change),
        1 => (0..8_u8).prop_map(Action::MakeNow),
        2 => Just(Action::Dispatch),
        3 => (0..4_usize).prop_map(Action::Run),
        1 => Just(Action::Receive),
    ]
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn jobs_of_all_clients_run_by_their_latest_priority(
        wishes in vec((0..3_usize, priority(), priority()), 1..40),
        threads in 1..5_usize,
    ) {
        let (rig, order) = (Rig::new(threads), Arc::new(Mutex::new(Vec::new())));
        let mut clients = [(); 3].map(|()| Client::new(&rig.streamer, 64));
        for (key, &(client, first, _)) in wishes.iter().enumerate() {
            clients[client].want(key, first);
            clients[client].dispatch(|key| {
                let order = order.clone();
                move || order.lock().unwrap().push(key)
            });
        }
        for (key, &(client, _, latest)) in wishes.iter().enumerate() {
            clients[client].want(key, latest);
        }
        rig.run_all();
        let mut expected = Vec::from_iter(0..wishes.len());
        expected.sort_by_key(|&key| wishes[key].2);
        prop_assert_eq!(&*order.lock().unwrap(), &expected);
    }

    #[test]
    fn a_client_with_few_jobs_gives_them_to_its_most_urgent_keys(
        wishes in vec((priority(), priority()), 1..30),
        most in 1..6_usize,
    ) {
        let rig = Rig::new(1);
        let mut client = Client::new(&rig.streamer, most);
        wishes.iter().enumerate().for_each(|(key, it)| client.want(key, it.0));
        wishes.iter().enumerate().for_each(|(key, it)| client.want(key, it.1));
        let mut expected = Vec::from_iter(0..wishes.len());
        expected.sort_by_key(|&key| wishes[key].1);
        for keys in expected.chunks(most) {
            client.dispatch(|_| || ());
            rig.run_all();
            prop_assert_eq!(taken(&mut client), keys);
        }
        prop_assert!(client.is_settled());
    }

    #[test]
    fn keys_that_always_change_take_turns_at_few_jobs(count in 2..20_u32, most in 1..4_usize) {
        let rig = Rig::new(1);
        let mut client = Client::new(&rig.streamer, most);
        (0..count).for_each(|key| client.want(key, Class::Ground.ranked(key)));
        rig.settle(&mut client);
        let mut renewed = BTreeSet::new();
        for _ in 0..count {
            (0..count).for_each(|key| client.outdate(key));
            client.dispatch(|_| || ());
            rig.run_all();
            renewed.extend(taken(&mut client));
        }
        prop_assert_eq!(renewed, BTreeSet::from_iter(0..count));
    }

    #[test]
    fn a_cancelled_job_never_starts_or_is_never_heard_of(kept in vec(any::<bool>(), 1..30), early in 0..30_usize) {
        let rig = Rig::new(2);
        let mut client = Client::new(&rig.streamer, 64);
        (0..kept.len()).for_each(|key| client.want(key, ANY));
        client.dispatch(|_| || ());
        (0..early).for_each(|turn| rig.run(turn));
        let mut dropped = Client::new(&rig.streamer, 1);
        dropped.want((), ANY);
        dropped.dispatch(|()| || ());
        drop(dropped);
        for key in (0..kept.len()).filter(|&key| !kept[key]) {
            prop_assert_eq!(client.release(key).is_some(), key < early);
        }
        rig.run_all();
        prop_assert_eq!(rig.jobs_run(), (0..kept.len()).filter(|&key| key < early || kept[key]).count());
        prop_assert_eq!(taken(&mut client), Vec::from_iter((0..kept.len()).filter(|&key| kept[key])));
        prop_assert!(client.is_settled());
    }

    #[test]
    fn a_failed_job_leaves_its_client_unsettled_and_is_retried_after_a_doubling_pause(
        failures in 1..10_u32,
        bad in 0..5_usize,
    ) {
        let rig = Rig::new(2);
        let mut client = Client::new(&rig.streamer, 8);
        (0..5).for_each(|key| client.want(key, ANY));
        let round = |client: &mut Client<usize, ()>, fails: bool| {
            client.dispatch(|key| move || if fails && key == bad {
                std::panic::resume_unwind(Box::new(()));
            });
            rig.run_all();
            taken(client)
        };
        prop_assert_eq!(round(&mut client, true).len(), 4);
        for failure in 0..failures {
            prop_assert!(!client.is_settled());
            let (runs, instant) = (rig.jobs_run(), Duration::from_micros(1));
            rig.pass(LONGEST_PAUSE.min(FIRST_PAUSE * (1 << failure)) - instant);
            prop_assert!(round(&mut client, false).is_empty());
            rig.pass(instant);
            round(&mut client, failure + 1 < failures);
            prop_assert_eq!(rig.jobs_run(), runs + 1);
        }
        prop_assert!(client.is_settled() && client.is_current(bad));
    }

    #[test]
    fn eviction_gives_back_what_is_held_and_cancels_the_rest(kept in vec(any::<bool>(), 20), made in 0..10_usize) {
        let rig = Rig::new(2);
        let mut client = Client::new(&rig.streamer, 10);
        (0..20).for_each(|key| client.want(key, ANY));
        client.dispatch(|_| || ());
        (0..made).for_each(|turn| rig.run(turn));
        let held = taken(&mut client);
        client.outdate(0);
        let evicted = BTreeSet::from_iter(client.evict(|key| kept[key]));
        prop_assert_eq!(&evicted, &held.into_iter().filter(|&key| !kept[key]).collect());
        prop_assert!(rig.settle(&mut client).into_iter().all(|key| kept[key]));
        prop_assert!((0..20).all(|key| client.is_current(key) == kept[key]));
        evicted.iter().for_each(|&key| client.want(key, ANY));
        prop_assert_eq!(BTreeSet::from_iter(rig.settle(&mut client)), evicted);
    }

    #[test]
    fn a_dirty_area_grows_by_the_reach(center in point(50.0), size in 0.0..12.0, reach in 0.0..25.0) {
        let rig = Rig::new(3);
        let mut client = Client::new(&rig.streamer, 16);
        let tiles = Span::around(I64Vec2::ZERO, 5);
        tiles.iter().for_each(|tile| client.want(tile, ANY));
        rig.settle(&mut client);
        let middle = |tile: I64Vec2| tile.as_dvec2() * 10.0;
        client.invalidate(Area::around(center, size), reach, |tile| Some(Area::around(middle(tile), 5.0)));
        let renewed = rig.settle(&mut client);
        for tile in tiles.iter() {
            let gap = ((middle(tile) - center).abs() - DVec2::splat(5.0 + size)).max_element();
            prop_assert_eq!(renewed.iter().filter(|&&it| it == tile).count(), usize::from(gap <= reach));
        }
    }

    #[test]
    fn whatever_happens_a_current_key_has_the_latest_result(actions in vec(action(), 0..150), threads in 1..4_usize) {
        let rig = Rig::new(threads);
        let mut client = Client::new(&rig.streamer, 4);
        let (mut versions, mut wanted, mut held) = ([0; 8], BTreeSet::new(), BTreeMap::new());
        let ending = std::iter::repeat_n([Action::Dispatch, Action::Run(0), Action::Receive], 20);
        for action in actions.into_iter().chain(ending.flatten()) {
            match action {
                Action::Want(key, priority) => {
                    client.want(key, priority);
                    wanted.insert(key);
                }
                Action::Release(key) => {
                    client.release(key);
                    wanted.remove(&key);
                    held.remove(&key);
                }
                Action::Change(key) => {
                    versions[usize::from(key)] += 1;
                    client.outdate(key);
                }
                Action::MakeNow(key) => {
                    held.insert(key, client.make_now(key, ANY, || versions[usize::from(key)]));
                    wanted.insert(key);
                }
                Action::Dispatch => client.dispatch(|key| move || versions[usize::from(key)]),
                Action::Run(choice) => rig.run(choice),
                Action::Receive => client.receive(|it| {
                    assert_eq!(it.is_current, it.value == versions[usize::from(it.key)]);
                    held.insert(it.key, it.value);
                }),
            }
            prop_assert!(held.keys().all(|key| wanted.contains(key)));
            for key in (0..8).filter(|&key| client.is_current(key)) {
                prop_assert_eq!(held.get(&key), Some(&versions[usize::from(key)]));
            }
            prop_assert_eq!(client.is_settled(), wanted.iter().all(|&key| client.is_current(key)));
        }
        prop_assert!(client.is_settled());
    }
}

#[test]
fn ground_that_changes_in_every_frame_starves_only_idle_work() {
    let rig = Rig::new(1);
    let mut ground = Client::new(&rig.streamer, 8);
    (0..8).for_each(|key| ground.want(key, Class::Ground.ranked(key)));
    rig.settle(&mut ground);
    let mut others = Client::new(&rig.streamer, 2);
    others.want("plants", Class::Plants.ranked(0));
    others.want("idle", Class::Idle.ranked(0));
    others.dispatch(|_| || ());
    let mut renewed = BTreeSet::new();
    for _ in 0..20 {
        (0..8).for_each(|key| ground.outdate(key));
        ground.dispatch(|_| || ());
        rig.run(0);
        renewed.extend(taken(&mut ground));
    }
    assert_eq!((renewed.len(), taken(&mut others)), (8, vec![]));
    rig.pass(PATIENCE);
    (0..4).for_each(|turn| rig.run(turn));
    assert_eq!(taken(&mut others), ["plants"]);
}

#[test]
fn other_users_of_the_pool_do_not_wait_behind_the_queue() {
    let pool = Arc::new(
        rayon::ThreadPoolBuilder::new()
            .num_threads(2)
            .build()
            .unwrap(),
    );
    let executor = PoolExecutor {
        pool: Arc::downgrade(&pool),
        before_job: || std::thread::sleep(Duration::from_millis(5)),
    };
    let mut jobs = Jobs::new(&Streamer::new(executor, rig::Time::default()));
    let (sender, ended) = channel();
    for sender in std::iter::repeat_n(sender, 2000) {
        jobs.spawn((), ANY, move || sender.send(()));
    }
    for _ in 0..5 {
        ended.recv().unwrap();
        assert_eq!(pool.install(|| rayon::join(|| 1, || 2)), (1, 2));
    }
    assert!(ended.try_iter().count() < 1000);
}
