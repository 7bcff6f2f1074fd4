//! ThinLTO summary entries: nested lists of keyed values, parsed according to a table of shapes.

use itertools::Itertools;

use self::SummarySchema::*;
use super::{ParseResult, Parser, eat_key, expect_one_of_words, parse_integer_pair};
use crate::ll::SyntaxKind as S;

enum SummarySchema {
    Number,
    Text,
    /// `^1`
    Id,
    /// `readonly ^1` or `writeonly ^1`
    QualifiedId,
    /// `[0, 8]`
    Interval,
    /// One of the space-separated words.
    Words(&'static str),
    /// `key: value`, for one of the space-separated keys.
    Key(&'static str, &'static SummarySchema),
    Either(&'static [SummarySchema]),
    /// The shape may be omitted.
    Optional(&'static SummarySchema),
    /// LLVM also accepts, and ignores, a number, a string or an id in this position.
    Unchecked(&'static SummarySchema),
    /// In parentheses: each of the first in order, then any number of the second.
    Record(&'static [SummarySchema], &'static [SummarySchema]),
}

const fn create_list_schema(elements: &'static [SummarySchema]) -> SummarySchema {
    Record(&[], elements)
}

const fn create_record_schema(fields: &'static [SummarySchema]) -> SummarySchema {
    Record(fields, &[])
}

const NAME: SummarySchema = Key("name", &Text);
const OFFSET: SummarySchema = Key("offset", &Number);
const NUMBERS: SummarySchema = create_list_schema(&[Number]);
const LITERAL: SummarySchema = Either(&[Number, Text, Id]);
const ID_OR_NULL: SummarySchema = Either(&[Id, Words("null")]);

const ENTRY: SummarySchema = Either(&[
    Key(
        "module",
        &create_record_schema(&[
            Key("path", &Text),
            Key("hash", &create_record_schema(&[const { Number }; 5])),
        ]),
    ),
    Key("gv", &Record(&[Either(&[NAME, Key("guid", &Number)])], &[Key("summaries", &SUMMARIES)])),
    Key("typeid", &create_record_schema(&[NAME, Key("summary", &TYPE_ID)])),
    Key(
        "typeidCompatibleVTable",
        &create_record_schema(&[
            NAME,
            Key("summary", &create_list_schema(&[create_record_schema(&[OFFSET, Id])])),
        ]),
    ),
    Key("flags blockcount", &Number),
]);

const SUMMARIES: SummarySchema = create_list_schema(&[
    Key("function", &Record(&[MODULE, FLAGS, Key("insts", &Number)], FUNCTION_FIELDS)),
    Key("variable", &Record(&[MODULE, FLAGS, VARIABLE_FLAGS], &[REFS, VTABLE])),
    Key("alias", &create_record_schema(&[MODULE, FLAGS, Key("aliasee", &ID_OR_NULL)])),
]);
const MODULE: SummarySchema = Key("module", &Id);
const LINKAGES: &str = "external available_externally linkonce linkonce_odr weak weak_odr \
                        appending internal private extern_weak common";
const FLAGS: SummarySchema = Key(
    "flags",
    &create_list_schema(&[
        Key("linkage", &Unchecked(&Words(LINKAGES))),
        Key("visibility", &Optional(&Words("default hidden protected"))),
        Key("importType", &Words("definition declaration")),
        Key("notEligibleToImport live dsoLocal canAutoHide noRenameOnPromotion", &Number),
    ]),
);
const REFS: SummarySchema = Key("refs", &create_list_schema(&[Id, QualifiedId]));
const VARIABLE_FLAGS: SummarySchema = Key(
    "varFlags",
    &create_list_schema(&[Key("readonly writeonly constant vcall_visibility", &Number)]),
);
const VTABLE: SummarySchema = Key(
    "vTableFuncs",
    &create_list_schema(&[create_record_schema(&[Key("virtFunc", &Id), OFFSET])]),
);

const FUNCTION_FIELDS: &[SummarySchema] = &[
    Key("funcFlags", &create_list_schema(&[Key(FUNCTION_FLAGS, &Number)])),
    Key("calls", &create_list_schema(&[Record(&[CALLEE], &[HOTNESS, Key("relbf tail", &Number)])])),
    Key("typeIdInfo", &TYPE_TESTS),
    Key(
        "params",
        &create_list_schema(&[Record(&[PARAM, OFFSET_RANGE], &[Key("calls", &PARAM_CALLS)])]),
    ),
    Key(
        "allocs",
        &create_list_schema(&[create_record_schema(&[
            Key("versions", &create_list_schema(&[ALLOCATION_TYPE])),
            MEMORY_PROFILE,
        ])]),
    ),
    Key(
        "callsites",
        &create_list_schema(&[create_record_schema(&[CALLEE, Key("clones", &NUMBERS), STACK_IDS])]),
    ),
    REFS,
];
const FUNCTION_FLAGS: &str = "readNone readOnly noRecurse returnDoesNotAlias noInline \
                              alwaysInline noUnwind mayThrow hasUnknownCall mustBeUnreachable";
const CALLEE: SummarySchema = Key("callee", &ID_OR_NULL);
const HOTNESS: SummarySchema = Key("hotness", &Words("unknown cold none hot critical"));
const PARAM: SummarySchema = Key("param", &Number);
const OFFSET_RANGE: SummarySchema = Key("offset", &Interval);
const PARAM_CALLS: SummarySchema =
    create_list_schema(&[create_record_schema(&[CALLEE, PARAM, OFFSET_RANGE])]);
const ALLOCATION_TYPE: SummarySchema = Words("none notcold cold hot");
const STACK_IDS: SummarySchema = Key("stackIds", &NUMBERS);
const MEMORY_PROFILE: SummarySchema = Key(
    "memProf",
    &create_list_schema(&[create_record_schema(&[Key("type", &ALLOCATION_TYPE), STACK_IDS])]),
);

const TYPE_TESTS: SummarySchema = create_list_schema(&[
    Key("typeTests", &create_list_schema(&[Id, Number])),
    Key("typeTestAssumeVCalls typeCheckedLoadVCalls", &create_list_schema(&[VIRTUAL_FUNCTION_ID])),
    Key(
        "typeTestAssumeConstVCalls typeCheckedLoadConstVCalls",
        &create_list_schema(&[Record(&[VIRTUAL_FUNCTION_ID], &[ARGS])]),
    ),
]);
const VIRTUAL_FUNCTION_ID: SummarySchema =
    Key("vFuncId", &create_record_schema(&[Either(&[Id, Key("guid", &Number)]), OFFSET]));
const ARGS: SummarySchema = Key("args", &NUMBERS);

const TYPE_ID: SummarySchema = Record(
    &[Key("typeTestRes", &TEST_RESOLUTION)],
    &[Key(
        "wpdResolutions",
        &create_list_schema(&[create_record_schema(&[OFFSET, Key("wpdRes", &CALL_RESOLUTION)])]),
    )],
);
const TEST_RESOLUTION: SummarySchema = Record(
    &[
        Key("kind", &Words("unknown unsat byteArray inline single allOnes")),
        Key("sizeM1BitWidth", &Number),
    ],
    &[Key("alignLog2 sizeM1 bitMask inlineBits", &Number)],
);
const CALL_RESOLUTION: SummarySchema = Record(
    &[Key("kind", &Words("indir singleImpl branchFunnel"))],
    &[
        Key("singleImplName", &Text),
        Key("resByArg", &create_list_schema(&[ARGS, Key("byArg", &BY_ARGUMENT)])),
    ],
);
const BY_ARGUMENT: SummarySchema = Record(
    &[Key("kind", &Words("indir uniformRetVal uniqueRetVal virtualConstProp"))],
    &[Key("info byte bit", &Number)],
);

pub(super) fn parse_entry(p: &mut Parser) -> ParseResult {
    p.bump();
    p.expect(S::Equals)?;
    parse_shape(p, &ENTRY)
}

fn parse_shape(p: &mut Parser, shape: &SummarySchema) -> ParseResult {
    match *shape {
        Either(choices) => parse_any_shape(p, choices),
        Optional(_) if p.at(S::Comma) || p.at(S::RParen) => Ok(()),
        Unchecked(_) if is_at_shape(p, &LITERAL) => parse_shape(p, &LITERAL),
        Optional(inner) | Unchecked(inner) => parse_shape(p, inner),
        _ if !is_at_shape(p, shape) => Err(p.report_expected(&describe_shape(shape))),
        Number if p.token_text().starts_with('-') => {
            Err(p.report_current_token("this number cannot be negative"))
        }
        Number | Text | Id => {
            p.bump();
            Ok(())
        }
        QualifiedId => {
            p.bump_as(S::Word);
            p.expect(S::SummaryId)
        }
        Interval => {
            p.bump();
            parse_integer_pair(p)?;
            p.expect(S::RBracket)
        }
        Words(words) => expect_one_of_words(p, &describe_shape(shape), words.split(' ')),
        Key(_, value) if eat_key(p) => parse_shape(p, value),
        Key(..) => Err(p.report_expected(&describe_shape(shape))),
        Record(required, optional) => parse_record(p, required, optional),
    }
}

fn parse_any_shape(p: &mut Parser, choices: &[SummarySchema]) -> ParseResult {
    match choices.iter().find(|choice| is_at_shape(p, choice)) {
        Some(choice) => parse_shape(p, choice),
        None => Err(p.report_expected(&choices.iter().map(describe_shape).join(" or "))),
    }
}

fn parse_record(
    p: &mut Parser,
    required: &[SummarySchema],
    optional: &[SummarySchema],
) -> ParseResult {
    p.bump();
    for (index, field) in required.iter().enumerate() {
        if index > 0 && !p.eat(S::Comma) {
            return Err(p.report_expected(&format!("`,` and {}", describe_shape(field))));
        }
        parse_shape(p, field)?;
    }
    if required.is_empty() && !p.at(S::RParen) {
        parse_any_shape(p, optional)?;
    }
    while !optional.is_empty() && p.eat(S::Comma) {
        parse_any_shape(p, optional)?;
    }
    p.expect(S::RParen)
}

fn is_at_shape(p: &Parser, shape: &SummarySchema) -> bool {
    let is_one_of = |words: &str| {
        let text = p.token_text().trim_end_matches(':');
        !p.at(S::Eof) && words.split(' ').any(|word| word == text)
    };
    match *shape {
        Number => p.at(S::Int),
        Text => p.at(S::String),
        Id => p.at(S::SummaryId),
        QualifiedId => is_one_of("readonly writeonly"),
        Interval => p.at(S::LBracket),
        Words(words) | Key(words, _) => is_one_of(words),
        Either(choices) => choices.iter().any(|choice| is_at_shape(p, choice)),
        Optional(inner) | Unchecked(inner) => is_at_shape(p, inner),
        Record(..) => p.at(S::LParen),
    }
}

fn describe_shape(shape: &SummarySchema) -> String {
    match *shape {
        Number => "an integer".into(),
        Text => "a string".into(),
        Id => "an entry such as `^0`".into(),
        QualifiedId => "`readonly` or `writeonly`".into(),
        Interval => "`[`".into(),
        Words(words) => format!("`{}`", words.replace(' ', "` or `")),
        Key(keys, _) => format!("`{}:`", keys.replace(' ', ":` or `")),
        Either(choices) => choices.iter().map(describe_shape).join(" or "),
        Optional(inner) | Unchecked(inner) => describe_shape(inner),
        Record(..) => "`(`".into(),
    }
}
