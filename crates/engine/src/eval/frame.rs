//! The evaluation of one batch. A branch that only some rows take runs in a frame of those rows.

use std::cell::RefCell;
use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BooleanArray, BooleanBufferBuilder, UInt32Array, new_empty_array,
};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::compute::{interleave, take};
use foldhash::HashMap;
use skep_kernel::{Operand, Purity, ScalarKernel};
use skep_values::column;

use super::compare::compare;
use super::program::{Action, Node, Program};
use crate::fault::Outcome;
use crate::keys::{ABSENT, KeyTable};

type Kernels = [ScalarKernel];

pub struct Frame<'a> {
    program: &'a Program,
    source: Source<'a>,
    rows: usize,
    known: RefCell<HashMap<usize, Operand>>,
}

enum Source<'a> {
    Input(&'a [ArrayRef]),
    Subset(&'a Frame<'a>, UInt32Array),
}

/// A row that is neither is NULL.
pub struct Truth {
    pub is_true: BooleanBuffer,
    is_false: BooleanBuffer,
}

impl Truth {
    fn negated(self) -> Truth {
        Truth { is_true: self.is_false, is_false: self.is_true }
    }

    fn into_operand(self) -> Operand {
        let known = NullBuffer::new(&self.is_true | &self.is_false);
        let nulls = Some(known).filter(|known| known.null_count() > 0);
        Operand::Column(Arc::new(BooleanArray::new(self.is_true, nulls)))
    }
}

impl<'a> Frame<'a> {
    pub fn new(program: &'a Program, input: &'a [ArrayRef], rows: usize) -> Frame<'a> {
        Frame { program, source: Source::Input(input), rows, known: RefCell::default() }
    }

    pub fn column(&self, node: usize, kernels: &mut Kernels) -> Outcome<ArrayRef> {
        Ok(match self.operand(node, kernels)? {
            Operand::Column(array) => array,
            Operand::Constant(one) => column::repeat(&one, self.rows),
        })
    }

    pub fn truth(&self, node: usize, kernels: &mut Kernels) -> Outcome<Truth> {
        let array = self.column(node, kernels)?;
        let Some(booleans) = array.as_boolean_opt() else {
            return Ok(Truth { is_true: self.all(false), is_false: self.all(false) });
        };
        let values = booleans.values();
        Ok(match booleans.nulls().map(NullBuffer::inner) {
            Some(valid) => Truth { is_true: values & valid, is_false: &!values & valid },
            None => Truth { is_true: values.clone(), is_false: !values },
        })
    }

    fn all(&self, value: bool) -> BooleanBuffer {
        if value { BooleanBuffer::new_set(self.rows) } else { BooleanBuffer::new_unset(self.rows) }
    }

    fn operand(&self, number: usize, kernels: &mut Kernels) -> Outcome<Operand> {
        let node = &self.program.nodes[number];
        if let Action::Literal(one) = &node.action {
            return Ok(Operand::Constant(one.clone()));
        }
        let operand = match self.recall(number)? {
            Some(operand) => operand,
            None if self.rows == 0 => Operand::Column(new_empty_array(&node.data_type)),
            None => self.work_out(node, kernels)?,
        };
        if node.is_repeated {
            self.known.borrow_mut().insert(number, operand.clone());
        }
        Ok(operand)
    }

    /// An input column, or a result that this frame or one around it has.
    fn recall(&self, number: usize) -> Outcome<Option<Operand>> {
        if let Some(known) = self.known.borrow().get(&number) {
            return Ok(Some(known.clone()));
        }
        Ok(match (&self.source, &self.program.nodes[number].action) {
            (Source::Input(input), Action::Input(position)) => {
                Some(Operand::Column(input[*position].clone()))
            }
            (Source::Input(_), _) => None,
            (Source::Subset(outer, rows), _) => match outer.recall(number)? {
                Some(Operand::Column(array)) => Some(Operand::Column(take(&array, rows, None)?)),
                other => other,
            },
        })
    }

    fn work_out(&self, node: &Node, kernels: &mut Kernels) -> Outcome<Operand> {
        let args = &node.args[..];
        Ok(Operand::Column(match &node.action {
            Action::Input(_) | Action::Literal(_) => unreachable!("leaves are never worked out"),
            Action::Call(kernel) => {
                let args = args.iter().map(|&arg| self.operand(arg, kernels));
                let args = args.collect::<Outcome<Vec<_>>>()?;
                kernels[*kernel](&args, self.rows)?
            }
            Action::Compare(comparison) => {
                let (left, right) =
                    (self.operand(args[0], kernels)?, self.operand(args[1], kernels)?);
                return compare(*comparison, left, right, self.rows);
            }
            Action::And => return Ok(self.conjunction(args, |term| term, kernels)?.into_operand()),
            Action::Or => {
                return Ok(self
                    .conjunction(args, Truth::negated, kernels)?
                    .negated()
                    .into_operand());
            }
            Action::Not => return Ok(self.truth(args[0], kernels)?.negated().into_operand()),
            Action::IsNull => {
                let nulls = self.column(args[0], kernels)?.logical_nulls();
                Arc::new(BooleanArray::from(
                    nulls.map_or_else(|| self.all(false), |nulls| !nulls.inner()),
                ))
            }
            Action::In { members, has_null } => {
                membership(&self.column(args[0], kernels)?, members, *has_null)?
            }
            Action::Case => self.case(args, kernels)?,
            Action::Coalesce => self.coalesce(args, kernels)?,
        }))
    }

    /// The frame of the `wanted` rows, unless it is safe and quicker to work the node out for all.
    fn narrowed(&self, node: usize, wanted: &BooleanBuffer) -> Option<Frame<'_>> {
        let count = wanted.count_set_bits();
        let is_needed = match self.program.nodes[node].calls {
            None => false,
            Some(Purity::Pure) => count < self.rows - self.rows / 4,
            Some(_) => count < self.rows,
        };
        is_needed.then(|| Frame {
            program: self.program,
            source: Source::Subset(self, UInt32Array::from_iter_values(wanted.set_indices_u32())),
            rows: count,
            known: RefCell::default(),
        })
    }

    /// Right for the `wanted` rows, and anything for the others.
    fn truth_where(
        &self,
        node: usize,
        wanted: &BooleanBuffer,
        kernels: &mut Kernels,
    ) -> Outcome<Truth> {
        let Some(frame) = self.narrowed(node, wanted) else { return self.truth(node, kernels) };
        let truth = frame.truth(node, kernels)?;
        Ok(Truth {
            is_true: spread(&truth.is_true, wanted),
            is_false: spread(&truth.is_false, wanted),
        })
    }

    fn conjunction(
        &self,
        terms: &[usize],
        adjust: fn(Truth) -> Truth,
        kernels: &mut Kernels,
    ) -> Outcome<Truth> {
        let (mut is_true, mut open) = (self.all(true), self.all(true));
        for &term in terms {
            let truth = adjust(self.truth_where(term, &open, kernels)?);
            is_true = &is_true & &truth.is_true;
            open = &open & &!&truth.is_false;
            if open.count_set_bits() == 0 {
                break;
            }
        }
        Ok(Truth { is_true, is_false: !&open })
    }

    fn case(&self, args: &[usize], kernels: &mut Kernels) -> Outcome<ArrayRef> {
        let mut choices = Choices::new(self.rows);
        let mut open = self.all(true);
        for branch in args.chunks(2) {
            let (taken, result) = match *branch {
                [when, then] => (&self.truth_where(when, &open, kernels)?.is_true & &open, then),
                _ => (open.clone(), branch[0]),
            };
            if taken.count_set_bits() > 0 {
                self.choose(result, &taken, &mut choices, kernels)?;
                open = &open & &!&taken;
            }
            if open.count_set_bits() == 0 {
                break;
            }
        }
        choices.finish()
    }

    fn coalesce(&self, terms: &[usize], kernels: &mut Kernels) -> Outcome<ArrayRef> {
        let mut choices = Choices::new(self.rows);
        let mut open = self.all(true);
        for &term in terms {
            let chosen = self.choose(term, &open, &mut choices, kernels)?;
            let Some(nulls) = chosen.logical_nulls() else { break };
            let is_null = |row| open.value(row) && nulls.is_null(choices.places[row].1);
            open = BooleanBuffer::collect_bool(self.rows, is_null);
            if open.count_set_bits() == 0 {
                break;
            }
        }
        choices.finish()
    }

    /// Makes `node` the result of the `taken` rows.
    fn choose(
        &self,
        node: usize,
        taken: &BooleanBuffer,
        choices: &mut Choices,
        kernels: &mut Kernels,
    ) -> Outcome<ArrayRef> {
        let narrowed = self.narrowed(node, taken);
        let source = choices.sources.len();
        let rows = taken.set_indices();
        let array = match narrowed.as_ref().unwrap_or(self).operand(node, kernels)? {
            Operand::Constant(one) => {
                rows.for_each(|row| choices.places[row] = (source, 0));
                one
            }
            Operand::Column(array) if narrowed.is_some() => {
                rows.enumerate().for_each(|(place, row)| choices.places[row] = (source, place));
                array
            }
            Operand::Column(array) => {
                rows.for_each(|row| choices.places[row] = (source, row));
                array
            }
        };
        choices.sources.push(array.clone());
        Ok(array)
    }
}

/// For each row, the array and the place in it that hold its result.
struct Choices {
    sources: Vec<ArrayRef>,
    places: Vec<(usize, usize)>,
}

impl Choices {
    fn new(rows: usize) -> Choices {
        Choices { sources: Vec::new(), places: vec![(0, 0); rows] }
    }

    fn finish(self) -> Outcome<ArrayRef> {
        match &self.sources[..] {
            [only] if only.len() == self.places.len() => Ok(only.clone()),
            sources => {
                let sources: Vec<&dyn Array> = sources.iter().map(|source| &**source).collect();
                Ok(interleave(&sources, &self.places)?)
            }
        }
    }
}

/// Puts `bits` at the places that are set in `places`.
fn spread(bits: &BooleanBuffer, places: &BooleanBuffer) -> BooleanBuffer {
    let mut spread = BooleanBufferBuilder::new(places.len());
    spread.append_n(places.len(), false);
    places.set_indices().zip(bits).for_each(|(place, bit)| spread.set_bit(place, bit));
    spread.finish()
}

fn membership(values: &ArrayRef, members: &KeyTable, has_null: bool) -> Outcome<ArrayRef> {
    let numbers = members.find(std::slice::from_ref(values), values.len())?;
    let found = BooleanBuffer::collect_bool(numbers.len(), |row| numbers[row] != ABSENT);
    let decided = has_null.then(|| NullBuffer::new(found.clone()));
    let nulls = NullBuffer::union(values.logical_nulls().as_ref(), decided.as_ref());
    Ok(Arc::new(BooleanArray::new(found, nulls)))
}
