use joinscope_sql::{Span, SyntaxError, SyntaxErrorKind};
use strum::Display;

/// ClickHouse's error names. `TooDeepRecursion` prints as `TOO_DEEP_RECURSION`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum ErrorCode {
    AggregateFunctionDoesntAllowParameters,
    AliasRequired,
    AmbiguousIdentifier,
    ArgumentOutOfBound,
    AttemptToReadAfterEof,
    BadArguments,
    BadQueryParameter,
    BadTypeOfField,
    CannotCompileRegexp,
    CannotConvertType,
    CannotDetachDictionaryAsTable,
    CannotInsertNullInOrdinaryColumn,
    CannotParseBool,
    CannotParseDate,
    CannotParseDatetime,
    CannotParseEscapeSequence,
    CannotParseInputAssertionFailed,
    CannotParseNumber,
    CannotParseText,
    CannotParseUuid,
    CannotWriteToFile,
    CyclicAliases,
    DatabaseAlreadyExists,
    DatabaseNotEmpty,
    DecimalOverflow,
    DictionaryAlreadyExists,
    DuplicateColumn,
    EmptyDataPassed,
    ExpectedAllOrAny,
    ExpectedAllOrDistinct,
    FunctionCannotHaveParameters,
    FunctionThrowIfValueIsNonZero,
    IllegalAggregation,
    IllegalCodecParameter,
    IllegalColumn,
    IllegalDivision,
    IllegalFinal,
    IllegalPrewhere,
    IllegalTypeOfArgument,
    IllegalTypeOfColumn,
    IllegalTypeOfColumnForFilter,
    IncorrectData,
    IncorrectDictionaryDefinition,
    IncorrectQuery,
    IncorrectResultOfScalarSubquery,
    IndexOfPositionalArgumentIsOutOfRange,
    InvalidJoinOnExpression,
    InvalidLimitExpression,
    InvalidSettingValue,
    LimitExceeded,
    MemoryLimitExceeded,
    MultipleExpressionsForAlias,
    NoCommonType,
    NoSuchColumnInTable,
    NotAnAggregate,
    NotFoundColumnInBlock,
    NotImplemented,
    NumberOfArgumentsDoesntMatch,
    NumberOfColumnsDoesntMatch,
    NumberOfDimensionsMismatched,
    ParameterOutOfBound,
    SetSizeLimitExceeded,
    SizesOfArraysDontMatch,
    SizesOfColumnsDoesntMatch,
    SuspiciousTypeForLowCardinality,
    SyntaxError,
    TableAlreadyExists,
    ThereIsNoColumn,
    TooBigAst,
    TooDeepRecursion,
    TooFewArgumentsForFunction,
    TooLargeArraySize,
    TooLargeStringSize,
    TooManyArgumentsForFunction,
    TooManyRows,
    TooManyRowsOrBytes,
    TypeMismatch,
    UnexpectedExpression,
    UnionAllResultStructuresMismatch,
    UnknownAggregateFunction,
    UnknownCodec,
    UnknownDatabase,
    UnknownElementOfEnum,
    UnknownFormat,
    UnknownFunction,
    UnknownIdentifier,
    UnknownJoin,
    UnknownQueryParameter,
    UnknownSetting,
    UnknownStorage,
    UnknownTable,
    UnknownType,
    UnsupportedMethod,
    ValueIsOutOfRangeOfDataType,
    ZeroArrayOrTupleIndex,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{code}: {message}")]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    /// The text at fault. `None` when the run as a whole failed, as it does out of memory.
    pub span: Option<Span>,
}

pub type Result<T> = std::result::Result<T, Error>;

impl ErrorCode {
    pub fn because(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into(), span: None }
    }
}

impl Error {
    /// Something ClickHouse can do, and Joinscope cannot.
    pub fn unsupported(construct: impl std::fmt::Display) -> Self {
        ErrorCode::NotImplemented.because(format!("Joinscope does not support {construct}"))
    }

    /// Points the error at `span`, unless it already points at something more exact.
    pub fn at(self, span: Span) -> Self {
        Self { span: self.span.or(Some(span)), ..self }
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

/// With types checked by the binder, Arrow's kernels fail only when a column outgrows its 32-bit offsets.
impl From<arrow_schema::ArrowError> for Error {
    fn from(error: arrow_schema::ArrowError) -> Self {
        ErrorCode::TooLargeStringSize.because(format!("Joinscope cannot hold over 2 GiB in one column ({error})"))
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        ErrorCode::CannotWriteToFile.because(format!("Temporary storage failed: {error}"))
    }
}
