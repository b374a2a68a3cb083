use sqlparser::tokenizer::Token;

use super::Parser;
use crate::ast::{Literal, TypeArgument, TypeName};
use crate::error::Result;
use crate::{Span, SyntaxError};

/// As in `DOUBLE PRECISION`, `INT UNSIGNED` and `CHARACTER VARYING`.
const SECOND_WORDS: &[&str] = &["PRECISION", "SIGNED", "UNSIGNED", "VARYING"];

impl Parser<'_> {
    pub(super) fn type_name(&mut self) -> Result<TypeName> {
        let start = self.span();
        let mut name = self.ident().map_err(|_| self.expected("a type"))?.name;
        if self.is_one_of(0, SECOND_WORDS) {
            name = format!("{name} {}", self.advance());
        }
        let arguments = match self.eat(&Token::LParen) {
            true => self.nested(|parser| parser.list_until(&Token::RParen, Self::type_argument))?,
            false => Vec::new(),
        };
        Ok(TypeName { name, arguments, span: self.since(start) })
    }

    fn type_argument(&mut self) -> Result<TypeArgument> {
        if self.peek_at(1) == &Token::Eq {
            let name = self.string()?;
            self.advance();
            return match self.literal()? {
                Some(Literal::Integer(value)) => Ok(TypeArgument::Member(name, value)),
                _ => Err(self.expected("a whole number")),
            };
        }
        if matches!((self.peek(), self.peek_at(1)), (Token::Word(_), Token::Word(_)))
            && !self.is_one_of(1, SECOND_WORDS)
        {
            return Err(SyntaxError::unsupported("named fields in a type", self.span()));
        }
        match self.literal()? {
            Some(literal) => Ok(TypeArgument::Literal(literal)),
            None => self.type_name().map(TypeArgument::Type),
        }
    }
}

impl TypeName {
    /// For a type that was read out of a string, whose own spans do not point into the script.
    pub(super) fn moved_to(self, span: Span) -> Self {
        let arguments = self.arguments.into_iter().map(|argument| match argument {
            TypeArgument::Type(inner) => TypeArgument::Type(inner.moved_to(span)),
            other => other,
        });
        Self { name: self.name, arguments: arguments.collect(), span }
    }
}
