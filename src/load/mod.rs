//! Tables of combatants, read as people save them.
