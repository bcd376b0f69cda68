// Writes the Pokémon data that the binary embeds. In this folder: npm install && npm run generate
const fs = require('fs');
const path = require('path');
const dex = require('@pkmn/dex').Dex.forGen(9);

const VERSION = require('./package.json').dependencies['@pkmn/dex'];
const OUTPUT = path.join(__dirname, '../../src/pokemon/dex/gen9.tsv');

const current = table => table.all().filter(entry => !entry.isNonstandard);
const words = traits => Object.entries(traits)
  .filter(([, value]) => value)
  .map(([word, value]) => (value === true || value === 1 ? word : `${word}=${value}`))
  .join(' ');

function types() {
  const attacking = (defender, code) => Object.keys(defender.damageTaken)
    .filter(name => defender.damageTaken[name] === code && dex.types.get(name).exists)
    .join('/');
  return dex.types.all().map(type => [type.name, attacking(type, 1), attacking(type, 2), attacking(type, 3)]);
}

function species() {
  const listed = new Set(dex.species.all().map(entry => entry.name));
  return current(dex.species).flatMap(entry => {
    const row = (name, alias) => [
      name, entry.baseSpecies, entry.types.join('/'),
      ['hp', 'atk', 'def', 'spa', 'spd', 'spe'].map(stat => entry.baseStats[stat]).join('/'),
      entry.weighthg, entry.abilities[0], words({ evolves: entry.nfe, paradox: entry.tags.includes('Paradox') }), alias,
    ];
    const isBase = entry.name === entry.baseSpecies;
    const cosmetic = isBase ? (entry.cosmeticFormes ?? []).filter(name => !listed.has(name)) : [];
    const alias = isBase && entry.baseForme ? `${entry.name}-${entry.baseForme}` : '';
    return [row(entry.name, alias), ...cosmetic.map(name => row(name, ''))];
  });
}

// The sentences of a move's description that its columns and traits say in full. A move with any other
// sentence is marked `scripted`, and counts as not modelled until the rules name it.
const PLAIN = [
  /^No additional effect$/, /^\d\d?% (chance|psn|flinch|burn|confus|paralyze|freeze|to )/, /^High crit/,
  /^(Usually goes|Nearly always goes|Hits) first$/, /^Hits (adjacent|all adjacent|foe|both foes|twice|\d+(-\d)? times)/,
  /^(This move does not|Does not) check accuracy$/, /^Always (results in a critical hit|crits)$/, /^Has [\d/%]+ recoil$/,
  /^User recovers \d+% of the damage dealt$/, /^(100% (chance )?(to )?)?([Ll]owers?|[Rr]aises?) .* by \d$/,
  /^no accuracy check$/, /^Each hit can miss$/, /^\d+% burn$/, /^Recovers 50% dmg dealt$/, /^Target: 50% /,
  /^User: -1 Def, \+1 Spe after last hit$/, /^Damages target based on Defense, not Sp Def$/, /^The user faints$/,
  /^Ignores the (target's stat stage changes|Abilities of other Pokemon)$/, /^User cannot move next turn$/,
  /^User (loses|is hurt by) 50% (of its )?max HP if (it )?miss/,
  // These need something that no question has: protection, a thaw, or a turn out of reach.
  /^(Breaks|Bypasses|Nullifies) .*[Pp]rotect/, /^Thaws /, /^(Double damage on|Power doubles during) (Dig|Dive|Bounce)/,
];

function isScripted(move) {
  const sentences = move.shortDesc.replace(/Sp\. /g, 'Sp ').split(/[.;](?: |$)/).filter(Boolean);
  return !sentences.every(sentence => PLAIN.some(plain => plain.test(sentence)));
}

function moves() {
  const stages = boosts => boosts && Object.entries(boosts).map(([stat, by]) => `${stat}:${by}`).join(',');
  return current(dex.moves).map(move => {
    const certain = (move.secondaries ?? []).find(effect => (effect.chance ?? 100) === 100);
    const own = move.self?.chance ? undefined : move.self;
    const flags = ['contact', 'punch', 'bite', 'pulse', 'slicing', 'sound', 'bullet', 'wind', 'recharge', 'charge'];
    const traits = {
      ...Object.fromEntries(flags.map(flag => [flag, move.flags[flag]])),
      delayed: move.flags.futuremove,
      spread: ['allAdjacent', 'allAdjacentFoes'].includes(move.target),
      hits_ally: move.target === 'allAdjacent',
      secondary: Boolean(move.secondaries?.length || move.hasSheerForceBoost),
      always_crits: move.willCrit,
      accuracy_per_hit: move.multiaccuracy,
      crashes: move.hasCrashDamage,
      explodes: move.selfdestruct === 'always',
      ignores_ability: move.ignoreAbility,
      ignores_stages: move.ignoreDefensive,
      hits_def: move.overrideDefensiveStat === 'def',
      hits: move.multihit && [move.multihit, move.multihit].flat().slice(0, 2).join('/'),
      recoil: move.recoil?.join('/'),
      drain: move.drain?.join('/'),
      user: stages(own?.boosts ?? move.selfBoost?.boosts ?? certain?.self?.boosts),
      target: stages(certain?.boosts),
      scripted: move.category === 'Status' || isScripted(move),
    };
    const accuracy = move.accuracy === true ? '' : move.accuracy;
    return [move.name, move.type, move.category, move.basePower, accuracy, move.priority, move.critRatio - 1, words(traits)];
  });
}

// Items that differ only in their types or their holders: [family, types, holders].
function family(item) {
  const boosted = item.shortDesc.match(/^Holder's (\w+)-type attacks have 1\.2x power/);
  const signature = item.shortDesc.match(/^If held by a ([\w/]+), its (\w+)- and (\w+)-type \w+ have 1\.2x power/);
  if (item.onPlate) return ['Plate', item.onPlate, ''];
  if (boosted) return ['TypeBooster', boosted[1], ''];
  if (signature) return ['SignatureOrb', `${signature[2]}/${signature[3]}`, signature[1]];
  if (item.name.endsWith(' Mask')) return ['Mask', '', item.forcedForme];
  if (item.shortDesc.startsWith('Halves damage taken')) return ['ResistBerry', item.naturalGift.type, ''];
  if (/^Power (?!Herb)/.test(item.name)) return ['TrainingWeight', '', ''];
  if (item.isPokeball) return ['Ball', '', ''];
  return ['', '', ''];
}

function items() {
  return current(dex.items).map(item => {
    const forme = item.forcedForme ?? (item.name.startsWith('Rusted ') ? item.itemUser[0] : undefined);
    return [item.name, item.fling?.basePower ?? 0, ...family(item), forme ? dex.species.get(forme).baseSpecies : ''];
  });
}

const abilities = () => current(dex.abilities)
  .map(ability => [ability.name, words({ breakable: ability.flags.breakable, permanent: ability.flags.cantsuppress })]);

const natures = () => dex.natures.all().map(nature => [nature.name, nature.plus ?? '', nature.minus ?? '']);

// Names from other games, kept to tell them from misspellings.
const absent = table => table.all()
  .filter(entry => entry.isNonstandard && !['CAP', 'Custom'].includes(entry.isNonstandard) && entry.num > 0)
  .map(entry => [entry.name]);

const sections = [
  ['types', 'name, weak to, resists, immune to', types()],
  ['natures', 'name, raises, lowers', natures()],
  ['abilities', 'name, traits', abilities()],
  ['items', 'name, Fling power, family, types, holders, the species whose forme it gives', items()],
  ['moves', 'name, type, category, power, accuracy, priority, crit stage, traits', moves()],
  ['species', 'name, base species, types, base stats, tenths of a kg, first ability, traits, other name', species()],
  ...['abilities', 'items', 'moves', 'species'].map(kind => [`absent ${kind}`, 'name', absent(dex[kind])]),
];

const text = sections.map(([name, columns, rows]) =>
  [`[${name}] ${columns}`, ...new Set(rows.map(row => row.join('\t').trimEnd()))].join('\n'));
const credit = `Written by tools/dex from @pkmn/dex ${VERSION}; do not edit. MIT licence: see LICENSE in this folder.`;
fs.writeFileSync(OUTPUT, `${[credit, ...text].join('\n\n')}\n`.normalize('NFC'));
