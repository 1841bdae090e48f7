select id, version, valid_from, cast(valid_to as date), a0, a1, a100, a199 from dim_wide;
