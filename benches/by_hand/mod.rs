//! The timed raid of `hot_paths.rs`, as Rust written for that one fight.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// Times are in tenths.
const SWINGS: [u32; 4] = [10, 12, 15, 8];

#[derive(Clone, Copy)]
struct Raider {
    hp: i32,
    next_turn: u32,
    poisoned_until: u32,
}

/// The share of so many fights that the first side wins.
pub fn win_rate(fights: u32) -> f64 {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    (0..fights).filter(|_| first_side_wins(&mut rng)).count() as f64 / f64::from(fights)
}

fn first_side_wins(rng: &mut Xoshiro256PlusPlus) -> bool {
    let mut sides = [SWINGS.map(|swing| Raider { hp: 40, next_turn: swing, poisoned_until: 0 }); 2];
    let stands = |side: &[Raider; 4]| side.iter().any(|raider| raider.hp > 0);
    let mut next_upkeep = 10;
    loop {
        let standing = sides.as_flattened().iter().filter(|raider| raider.hp > 0);
        let now = standing.fold(next_upkeep, |least, raider| least.min(raider.next_turn));
        for side in 0..2 {
            for (who, swing) in SWINGS.into_iter().enumerate() {
                let raider = &mut sides[side][who];
                if raider.hp <= 0 || raider.next_turn != now {
                    continue;
                }
                raider.next_turn += swing;
                if let Some(foe) = sides[1 - side].iter_mut().find(|foe| foe.hp > 0)
                    && rng.random_range(1..=20) >= 8
                {
                    foe.hp -= rng.random_range(1..=8) + 3;
                    if rng.random_bool(0.3) {
                        foe.poisoned_until = now + 30;
                    }
                }
                if !stands(&sides[1 - side]) {
                    return side == 0;
                }
            }
        }
        if now == next_upkeep {
            next_upkeep += 10;
            let poisoned = sides.as_flattened_mut().iter_mut().filter(|it| it.hp > 0 && it.poisoned_until > now);
            poisoned.for_each(|raider| raider.hp -= 2);
            if !sides.iter().all(stands) {
                return stands(&sides[0]);
            }
        }
    }
}
