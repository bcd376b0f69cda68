//! The abilities, items and moves that the rules act on. A variant is tied to the data by its spelling, and
//! naming one here classes it as modelled.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::catalog::{Key, key};

macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($variant:ident)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            /// None at all, one that is switched off, or one that the rules do not act on.
            Other,
            $($variant),*
        }

        impl $name {
            pub(super) const ALL: &[(Self, &str)] = &[$((Self::$variant, stringify!($variant))),*];

            pub(super) fn named(name: &str) -> Self {
                static INDEX: LazyLock<FxHashMap<Key, $name>> =
                    LazyLock::new(|| $name::ALL.iter().map(|&(variant, name)| (key(name), variant)).collect());
                INDEX.get(&key(name)).copied().unwrap_or(Self::Other)
            }
        }
    };
}

named! {
    Ability {
        Adaptability Aerilate AirLock Analytic ArmorTail AsOneGlastrier AsOneSpectrier Battery BattleArmor BeadsOfRuin
        BigPecks Blaze Bulletproof ChillingNeigh Chlorophyll ClearBody CloudNine Comatose Competitive CompoundEyes
        Contrary Damp Dazzling Defeatist Defiant Disguise DragonsMaw DrySkin EarthEater Electromorphosis Filter
        FlareBoost FlashFire FlowerVeil Fluffy FriendGuard FullMetalBody FurCoat GaleWings Galvanize Gluttony Gooey
        GorillaTactics GrassPelt GrimNeigh Guts HadronEngine Heatproof HeavyMetal HugePower Hustle HyperCutter IceBody
        IceScales Illuminate Infiltrator IronBarbs IronFist Justified KeenEye Klutz Levitate Libero LightMetal
        LightningRod LingeringAroma LiquidOoze LiquidVoice LongReach MagicGuard MarvelScale MegaLauncher Merciless
        MindsEye Minus MirrorArmor MoldBreaker MotorDrive Moxie Multiscale Neuroforce NeutralizingGas NoGuard
        OrichalcumPulse Overcoat Overgrow Pixilate Plus PoisonHeal PowerSpot PrismArmor Protean Protosynthesis PunkRock
        PurePower PurifyingSalt QuarkDrive QueenlyMajesty QuickFeet RainDish Rattled Reckless Refrigerate Ripen Rivalry
        RockHead RockyPayload RoughSkin SandForce SandRush SandSpit SandVeil SapSipper Scrappy SeedSower ShadowShield
        Sharpness SheerForce ShellArmor ShieldDust Simple SkillLink SlowStart SlushRush Sniper SnowCloak SolarPower
        SolidRock Soundproof SpeedBoost Stakeout Stamina SteamEngine Steelworker SteelySpirit StickyHold StormDrain
        StrongJaw Sturdy SuperLuck SupremeOverlord SurgeSurfer Swarm SwiftSwim SwordOfRuin TabletsOfRuin TanglingHair
        Technician TeraShell Teravolt ThermalExchange ThickFat TintedLens Torrent ToughClaws ToxicBoost Transistor
        Triage Turboblaze Unaware Unburden Unnerve VesselOfRuin VoltAbsorb WaterAbsorb WaterBubble WaterCompaction
        WeakArmor WellBakedBody WhiteSmoke WindRider
    }
}

named! {
    /// The first line is the families that `tools/dex` sorts items into.
    Item {
        Ball Mask Plate ResistBerry SignatureOrb TrainingWeight TypeBooster
        AbilityShield AguavBerry AirBalloon ApicotBerry AssaultVest BigRoot BlackSludge BoosterEnergy BrightPowder
        ChoiceBand ChoiceScarf ChoiceSpecs ClearAmulet CovertCloak Eviolite ExpertBelt FigyBerry FloatStone FocusSash
        GanlonBerry HeavyDutyBoots IapapaBerry IronBall KeeBerry Leftovers LiechiBerry LifeOrb LightBall LoadedDice
        MagoBerry MarangaBerry Metronome MuscleBand NormalGem OranBerry PetayaBerry ProtectivePads PunchingGlove
        RazorClaw RingTarget RockyHelmet SafetyGoggles SalacBerry ScopeLens SitrusBerry ThroatSpray UtilityUmbrella
        WeaknessPolicy WhiteHerb WideLens WikiBerry WiseGlasses ZoomLens
    }
}

named! {
    /// A move with a rule of its own, beyond what the data says of it.
    Script {
        Acrobatics AuraWheel BarbBarrage BleakwindStorm Blizzard BodyPress BrickBreak Brine Bulldoze Chloroblast
        ClearSmog CollisionCourse CrushGrip DragonEnergy DreamEater Earthquake ElectroBall ElectroDrift ElectroShot
        Endeavor Eruption ExpandingForce Facade FalseSwipe FinalGambit Fissure Flail Fling FlyingPress FoulPlay
        FreezeDry GrassKnot GrassyGlide GravApple Guillotine GyroBall HardPress HeatCrash HeavySlam Hex HornDrill
        Hurricane HydroSteam IceSpinner InfernalParade IvyCudgel Judgment KnockOff LastRespects LowKick MeteorBeam
        MistyExplosion NightShade Payback PhotonGeyser Poltergeist PowerTrip Psyblade PsychicFangs RagingBull RapidSpin
        RevelationDance Reversal RisingVoltage Ruination SaltCure SandsearStorm SeismicToss SheerCold ShellSideArm
        SolarBeam SolarBlade SteelBeam SteelRoller StoredPower Struggle SuperFang TeraBlast TeraStarstorm TerrainPulse
        Thunder TripleAxel TripleKick Venoshock WaterSpout WeatherBall WildboltStorm
    }
}
