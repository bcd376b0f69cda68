//! `assert`, taken apart so that a failure can show its sides.

use super::Compiler;
use super::expression::{Usage, without_parentheses};
use super::program::{Action, Claim};
use crate::syntax::ast::{Comparison, Expr, ExprKind, Operator, Suffix, SuffixKind};
use crate::value::code::Op;

impl Compiler<'_> {
    pub(super) fn assertion(&mut self, condition: &Expr, message: Option<&Expr>) -> Action {
        let parts = match &without_parentheses(condition).kind {
            ExprKind::Chain { first, rest } if rest[0].0 == Operator::And => {
                std::iter::once(&**first).chain(rest.iter().map(|(_, part)| part)).collect()
            }
            _ => vec![condition],
        };
        let claims = parts.into_iter().map(|part| self.claim(part)).collect();
        let message = message.map(|message| self.thunk(message.span, |compiler| compiler.value(message)).0);
        Action::Assert { condition: condition.span, claims, message }
    }

    fn claim(&mut self, whole: &Expr) -> Claim {
        let (mut expr, mut negations) = (without_parentheses(whole), 0);
        while let ExprKind::Not(inner) = &expr.kind {
            (expr, negations) = (without_parentheses(inner), negations + 1);
        }
        let mut side = |side: &Expr, usage| self.thunk(side.span, |compiler| compiler.used_as(side, usage)).0;
        let (operands, test) = match &expr.kind {
            ExprKind::Compare { left, op, right } => {
                let usage = if *op == Comparison::In { Usage::List } else { Usage::Value };
                let sides = vec![side(left, Usage::Value), side(right, usage)];
                self.check_comparison(left, right);
                (sides, Op::Compare(*op))
            }
            ExprKind::Postfix { base, suffixes }
                if let [Suffix { kind: SuffixKind::Field(name), .. }] = suffixes[..] =>
            {
                (vec![side(without_parentheses(base), Usage::Value)], Op::Field(name.text))
            }
            _ => (vec![self.thunk(expr.span, |compiler| compiler.test(expr)).0], Op::Move),
        };
        let tests = std::iter::once(test).chain(std::iter::repeat_n(Op::Not, negations)).collect();
        Claim { span: whole.span, operands, tests }
    }
}
