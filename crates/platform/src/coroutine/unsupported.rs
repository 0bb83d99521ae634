//! For a target that cannot switch stacks. No stack can be made, so nothing else here is ever reached.

use std::convert::Infallible;
use std::io;
use std::marker::PhantomData;

pub struct DefaultStack(Infallible);

impl DefaultStack {
    pub fn new(_bytes: usize) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[expect(dead_code, reason = "no coroutine runs")]
pub enum CoroutineResult<Yield, Return> {
    Yield(Yield),
    Return(Return),
}

pub struct Yielder<Input, Yield>(Infallible, PhantomData<(Input, Yield)>);

impl<Input, Yield> Yielder<Input, Yield> {
    pub fn suspend(&self, _value: Yield) -> Input {
        match self.0 {}
    }
}

pub struct Coroutine<Input, Yield, Return>(Infallible, PhantomData<(Input, Yield, Return)>);

impl<Input, Yield, Return> Coroutine<Input, Yield, Return> {
    pub fn with_stack(
        stack: DefaultStack,
        _body: impl FnOnce(&Yielder<Input, Yield>, Input) -> Return,
    ) -> Self {
        match stack.0 {}
    }

    pub fn resume(&mut self, _input: Input) -> CoroutineResult<Yield, Return> {
        match self.0 {}
    }

    pub fn done(&self) -> bool {
        match self.0 {}
    }
}
