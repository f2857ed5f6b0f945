-- Whether each tool reads or writes: by the settings, a trace's own hint, or the verbs in its name.

{% set read_verbs = [
    'get', 'list', 'find', 'search', 'read', 'fetch', 'query', 'lookup', 'look', 'retrieve', 'view',
    'show', 'describe', 'inspect', 'check', 'verify', 'validate', 'browse', 'visit', 'download',
    'calculate', 'compute', 'count', 'estimate', 'compare', 'convert', 'analyze', 'analyse',
    'summarize', 'summarise', 'translate', 'extract', 'parse', 'classify', 'think', 'reflect',
    'can', 'is', 'has', 'grep', 'glob', 'ls', 'cat', 'preview', 'scrape', 'crawl', 'scroll'
] %}
{% set write_verbs = [
    'create', 'add', 'insert', 'update', 'edit', 'modify', 'change', 'set', 'put', 'write', 'save',
    'delete', 'remove', 'clear', 'reset', 'cancel', 'send', 'submit', 'upload', 'push', 'merge',
    'publish', 'move', 'rename', 'replace', 'book', 'reserve', 'pay', 'buy', 'refund', 'return',
    'exchange', 'transfer', 'assign', 'approve', 'reject', 'enable', 'disable', 'toggle', 'mark',
    'close', 'apply', 'make', 'dismiss'
] %}
{# These say that a tool reads only if its name has none of the verbs. #}
{% set read_nouns = [
    'status', 'info', 'details', 'history', 'weather', 'forecast', 'price', 'calculator', 'wiki',
    'wikipedia', 'retriever', 'reader', 'viewer', 'inspector', 'visualizer', 'answer', 'page'
] %}
{% set verbs = ' (' ~ (read_verbs + write_verbs) | join('|') ~ ') ' %}
{% set second_write = ' (?:and|or) (' ~ write_verbs | join('|') ~ ') ' %}
{% set handover = ' (transfer|escalate|hand|handoff|handover) (.* )?(human|person|operator)s? ' %}

with tools as (
    select name as tool from {{ ref('int_spans') }}
    where kind = 'TOOL'
    union
    select substr(step, 7) as tool from {{ ref('int_goals__steps') }}
    where step like 'TOOL: %'
),

patterns as (
    select
        {{ each('read_tools') }} as pattern,
        false as is_write
    from {{ ref('stg_raw__settings') }}
    union all
    select
        {{ each('write_tools') }} as pattern,
        true as is_write
    from {{ ref('stg_raw__settings') }}
),

-- The pattern with the most letters is the most specific.
settings as (
    select
        tools.tool,
        patterns.is_write,
        row_number() over (
            partition by tools.tool
            order by length(replace(patterns.pattern, '*', '')) desc, patterns.is_write desc
        ) as preference
    from tools
    inner join patterns on {{ fits_wildcard('lower(tools.tool)', 'lower(patterns.pattern)') }}
),

-- MCP clients put the server's name before the tool's, with two underscores between.
named as (
    select
        tool,
        {{ words_in_name(replace_matches('tool', '^.*__(.)', '\\1')) }} as words
    from tools
),

verbs as (
    select
        *,
        coalesce(
            nullif({{ first_match('words', second_write, 1) }}, ''),
            nullif({{ first_match('words', verbs, 1) }}, ''),
            nullif({{ first_match('words', ' (' ~ read_nouns | join('|') ~ ') ', 1) }}, '')
        ) as word
    from named
)

select
    verbs.tool,
    'TOOL: ' || verbs.tool as step,
    coalesce(
        settings.is_write,
        not hints.is_read_only,
        verbs.word is null or array_contains({{ text_array(write_verbs) }}, verbs.word)
    ) as is_write,
    case
        when settings.tool is not null then 'setting'
        when hints.tool is not null then 'hint'
        when verbs.word is not null then 'name'
        else 'default'
    end as class_basis,
    case when settings.tool is null and hints.tool is null then verbs.word end as word,
    {{ has_match('verbs.words', handover) }} as is_handover
from verbs
left join settings on verbs.tool = settings.tool and settings.preference = 1
left join {{ ref('int_tools__hints') }} as hints on verbs.tool = hints.tool
