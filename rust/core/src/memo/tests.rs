use std::sync::atomic::AtomicU64;

use super::*;

#[derive(Default)]
struct Input(AtomicU64, Notifier);

impl Input {
    fn get(&self) -> u64 {
        self.1.subscribe();
        self.0.load(Ordering::SeqCst)
    }

    fn set(&self, value: u64) {
        self.0.store(value, Ordering::SeqCst);
        self.1.notify();
    }
}

impl Polled for Input {
    fn poll(&self) {
        self.1.notify();
    }
}

#[test]
fn a_value_is_made_again_only_after_what_it_read_has_changed() {
    let (read, other, makings) = (Input::default(), Input::default(), Cell::new(0));
    let (inner, outer) = (Memo::default(), Memo::default());
    let ask = || {
        outer.get(|_| {
            makings.set(makings.get() + 1);
            inner.get(|_| read.get()) + 1
        })
    };
    assert_eq!((ask(), ask(), makings.get()), (1, 1, 1));
    other.set(other.get() + 5);
    assert_eq!((ask(), makings.get()), (1, 1));
    read.set(7);
    assert_eq!((ask(), ask(), makings.get()), (8, 8, 2));
}

#[test]
fn a_thread_sees_its_own_change_whole_while_others_ask() {
    let (inputs, done) = (<[Input; 2]>::default(), AtomicBool::new(false));
    let (inner, outer) = (Memo::default(), Memo::default());
    let ask = || outer.get(|_| inner.get(|_| inputs.each_ref().map(Input::get)));
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                while !done.load(Ordering::SeqCst) {
                    let [first, second] = ask();
                    assert_eq!(first, second);
                }
            });
        }
        let missed = (1..3000).find(|&value| {
            inner.change_inputs(|| inputs.iter().for_each(|it| it.set(value)));
            ask() != [value; 2]
        });
        done.store(true, Ordering::SeqCst);
        assert_eq!(missed, None);
    });
}

#[test]
fn a_panic_while_making_leaves_it_stale() {
    let (input, memo) = (Input::default(), Memo::default());
    memo.get(|_| input.get());
    input.set(3);
    let fail = || memo.get(|_| std::panic::resume_unwind(Box::new(())));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(fail)).is_err());
    assert_eq!(memo.get(|_| input.get()), 3);
}

#[test]
fn a_value_can_be_stale_for_one_thread_alone() {
    let (inner, outer, main) = (Memo::default(), Memo::default(), thread::current().id());
    let guess = |_| {
        stale_for(main);
        1
    };
    let elsewhere = || [outer.get(|_| inner.get(guess)), outer.get(|_| 5)];
    assert_eq!(
        thread::scope(|it| it.spawn(elsewhere).join().unwrap()),
        [1, 1]
    );
    assert_eq!(outer.get(|_| inner.get(|_| 2)), 2);
}

#[test]
fn polling_reaches_the_inputs_of_inner_values() {
    let (input, inner, outer) = (Arc::<Input>::default(), Memo::default(), Memo::default());
    let read = |_| {
        poll_later(Arc::<Input>::downgrade(&input));
        input.get()
    };
    let ask = || outer.get(|_| inner.get(read));
    ask();
    input.0.store(4, Ordering::SeqCst);
    assert_eq!(ask(), 0);
    outer.poll();
    assert_eq!(ask(), 4);
}
