use std::ops::{Deref, DerefMut};

use joinscope_sql::{Span, SyntaxError, SyntaxErrorKind};
use strum::Display;

/// ClickHouse's error names and numbers. `TooDeepRecursion` prints as `TOO_DEEP_RECURSION`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum ErrorCode {
    AggregateFunctionDoesntAllowParameters = 133,
    AliasRequired = 206,
    AmbiguousIdentifier = 207,
    ArgumentOutOfBound = 69,
    AttemptToReadAfterEof = 32,
    BadArguments = 36,
    BadDatabaseForTemporaryTable = 442,
    BadQueryParameter = 457,
    BadTypeOfField = 169,
    CannotCompileRegexp = 427,
    CannotConvertType = 70,
    CannotDetachDictionaryAsTable = 520,
    CannotInsertNullInOrdinaryColumn = 349,
    CannotParseBool = 467,
    CannotParseDate = 38,
    CannotParseDatetime = 41,
    CannotParseEscapeSequence = 25,
    CannotParseInputAssertionFailed = 27,
    #[strum(serialize = "CANNOT_PARSE_IPV4")]
    CannotParseIpv4 = 675,
    CannotParseNumber = 72,
    CannotParseText = 6,
    CannotParseUuid = 376,
    CannotWriteToFile = 294,
    CyclicAliases = 174,
    DataTypeCannotBeUsedInKey = 549,
    DataTypeCannotBeUsedInTables = 370,
    DatabaseAlreadyExists = 82,
    DecimalOverflow = 407,
    DictionaryAlreadyExists = 387,
    DuplicateColumn = 15,
    EmptyDataPassed = 92,
    ExpectedAllOrAny = 417,
    ExpectedAllOrDistinct = 558,
    FunctionCannotHaveParameters = 309,
    FunctionThrowIfValueIsNonZero = 395,
    IllegalAggregation = 184,
    IllegalColumn = 44,
    IllegalDivision = 153,
    IllegalFinal = 181,
    IllegalPrewhere = 182,
    IllegalProjection = 583,
    IllegalSyntaxForDataType = 377,
    IllegalTypeOfArgument = 43,
    IllegalTypeOfColumnForFilter = 59,
    IncorrectData = 117,
    IncorrectDictionaryDefinition = 489,
    IncorrectQuery = 80,
    IncorrectResultOfScalarSubquery = 125,
    IndexNotUsed = 277,
    IndexOfPositionalArgumentIsOutOfRange = 353,
    InvalidJoinOnExpression = 403,
    InvalidLimitExpression = 440,
    LimitExceeded = 290,
    MemoryLimitExceeded = 241,
    MultipleExpressionsForAlias = 179,
    NoCommonType = 386,
    NoSuchColumnInTable = 16,
    NoSuchProjectionInTable = 582,
    NotAnAggregate = 215,
    NotImplemented = 48,
    NumberOfArgumentsDoesntMatch = 42,
    NumberOfColumnsDoesntMatch = 20,
    ParameterOutOfBound = 12,
    ProjectionNotUsed = 584,
    QueryIsNotSupportedInMaterializedView = 397,
    SetSizeLimitExceeded = 191,
    SizesOfArraysDontMatch = 190,
    SupportIsDisabled = 344,
    SuspiciousTypeForLowCardinality = 455,
    SyntaxError = 62,
    TableAlreadyExists = 57,
    ThereIsNoColumn = 8,
    TooBigAst = 168,
    TooDeepRecursion = 306,
    TooLargeArraySize = 128,
    TooLargeStringSize = 131,
    TooManyParts = 252,
    TooManyRows = 158,
    TooManyRowsOrBytes = 396,
    TypeMismatch = 53,
    UnionAllResultStructuresMismatch = 258,
    UnknownAggregateFunction = 63,
    UnknownCodec = 432,
    UnknownDatabase = 81,
    UnknownElementOfEnum = 691,
    UnknownFormat = 73,
    UnknownFunction = 46,
    UnknownIdentifier = 47,
    UnknownJoin = 418,
    UnknownQueryParameter = 456,
    UnknownSetting = 115,
    UnknownStorage = 56,
    UnknownTable = 60,
    UnknownType = 50,
    UnsupportedMethod = 1,
    ZeroArrayOrTupleIndex = 135,
}

/// One pointer wide, so that each of the engine's thousands of `?` compiles to a move of one word.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {}", .0.code, .0.message)]
pub struct Error(Box<Fault>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub code: ErrorCode,
    pub message: String,
    /// The text at fault. `None` when the run as a whole failed, as it does out of memory.
    pub span: Option<Span>,
}

impl Deref for Error {
    type Target = Fault;

    fn deref(&self) -> &Fault {
        &self.0
    }
}

impl DerefMut for Error {
    fn deref_mut(&mut self) -> &mut Fault {
        &mut self.0
    }
}

pub type Result<T> = std::result::Result<T, Error>;

impl ErrorCode {
    pub fn because(self, message: impl Into<String>) -> Error {
        Error(Box::new(Fault { code: self, message: message.into(), span: None }))
    }
}

impl Error {
    /// Something ClickHouse can do, and Joinscope cannot.
    pub fn unsupported(construct: impl std::fmt::Display) -> Self {
        ErrorCode::NotImplemented.because(format!("Joinscope does not support {construct}"))
    }

    /// Points the error at `span`, unless it already points at something more exact.
    pub fn at(self, span: Span) -> Self {
        let exact = self.span.or(Some(span));
        self.with_span(exact)
    }

    pub fn with_span(mut self, span: Option<Span>) -> Self {
        self.span = span;
        self
    }

    /// Adds "Did you mean" if one of `known` is close to `name`.
    pub(crate) fn suggesting<'a>(mut self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let name = name.to_lowercase();
        let near_length = known.into_iter().filter(|known| known.len().abs_diff(name.len()) <= name.len() / 3 + 1);
        let nearest = near_length.map(|known| (strsim::osa_distance(&name, &known.to_lowercase()), known)).min();
        if let Some((_, known)) = nearest.filter(|&(distance, _)| distance <= name.len().div_ceil(4)) {
            self.message += &format!(". Did you mean {known}?");
        }
        self
    }
}

pub(crate) trait At {
    fn at(self, span: Span) -> Self;
}

impl<T> At for Result<T> {
    fn at(self, span: Span) -> Self {
        self.map_err(|error| error.at(span))
    }
}

impl From<SyntaxError> for Error {
    fn from(error: SyntaxError) -> Self {
        let code = match error.kind {
            SyntaxErrorKind::Invalid => ErrorCode::SyntaxError,
            SyntaxErrorKind::Unsupported => ErrorCode::NotImplemented,
            SyntaxErrorKind::TooDeep => ErrorCode::TooDeepRecursion,
        };
        code.because(error.message).at(error.span)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        ErrorCode::CannotWriteToFile.because(format!("Temporary storage failed: {error}"))
    }
}
