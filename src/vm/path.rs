//! One path through one call, and how its lines read and empty its registers.

use super::world::World;
use crate::value::code::{Operand, Register, Target};
use crate::value::{Closure, Value};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Path {
    pub registers: Vec<Value>,
    pub world: World,
}

impl Path {
    #[inline(always)]
    pub fn peek<'v>(&'v self, operand: Operand, closure: &'v Closure) -> &'v Value {
        match operand {
            Operand::Register(register) | Operand::Last(register) => &self.registers[register as usize],
            Operand::Constant(index) => &closure.code.constants[index as usize],
            Operand::Captured(index) => &closure.captured[index as usize],
        }
    }

    /// Empties an operand that has been read for the last time.
    #[inline(always)]
    pub fn spend(&mut self, operand: Operand) {
        if let Operand::Last(register) = operand {
            self.registers[register as usize].assign(Value::Nothing);
        }
    }

    #[inline(always)]
    pub fn fetch(&mut self, operand: Operand, closure: &Closure) -> Value {
        match operand {
            Operand::Register(register) => self.registers[register as usize].clone(),
            Operand::Last(register) => std::mem::take(&mut self.registers[register as usize]),
            Operand::Constant(index) => closure.code.constants[index as usize].clone(),
            Operand::Captured(index) => closure.captured[index as usize].clone(),
        }
    }

    #[inline]
    pub fn clear(&mut self, registers: &[Register]) {
        registers.iter().for_each(|&register| self.registers[register as usize].assign(Value::Nothing));
    }

    #[inline]
    pub fn jump(&mut self, target: &Target) -> u32 {
        self.clear(&target.expiring);
        target.line
    }
}
