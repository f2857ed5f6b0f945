-- Each session's present version, with the build that first saw it.

{{ config(meta={'key': 'version', 'kept_for': 'int_paths__versions'}) }}

{{ log_new_versions(ref('int_paths__versions')) }}
