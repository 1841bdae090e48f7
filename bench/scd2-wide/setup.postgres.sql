create table dim_wide (
    a0 integer, a1 text, a2 integer, a3 text, a4 integer, a5 text, a6 integer, a7 text,
    a8 integer, a9 text, a10 integer, a11 text, a12 integer, a13 text, a14 integer, a15 text,
    a16 integer, a17 text, a18 integer, a19 text, a20 integer, a21 text, a22 integer, a23 text,
    a24 integer, a25 text, a26 integer, a27 text, a28 integer, a29 text, a30 integer, a31 text,
    a32 integer, a33 text, a34 integer, a35 text, a36 integer, a37 text, a38 integer, a39 text,
    a40 integer, a41 text, a42 integer, a43 text, a44 integer, a45 text, a46 integer, a47 text,
    a48 integer, a49 text, a50 integer, a51 text, a52 integer, a53 text, a54 integer, a55 text,
    a56 integer, a57 text, a58 integer, a59 text, a60 integer, a61 text, a62 integer, a63 text,
    a64 integer, a65 text, a66 integer, a67 text, a68 integer, a69 text, a70 integer, a71 text,
    a72 integer, a73 text, a74 integer, a75 text, a76 integer, a77 text, a78 integer, a79 text,
    a80 integer, a81 text, a82 integer, a83 text, a84 integer, a85 text, a86 integer, a87 text,
    a88 integer, a89 text, a90 integer, a91 text, a92 integer, a93 text, a94 integer, a95 text,
    a96 integer, a97 text, a98 integer, a99 text, a100 integer, a101 text, a102 integer, a103 text,
    a104 integer, a105 text, a106 integer, a107 text, a108 integer, a109 text, a110 integer, a111 text,
    a112 integer, a113 text, a114 integer, a115 text, a116 integer, a117 text, a118 integer, a119 text,
    a120 integer, a121 text, a122 integer, a123 text, a124 integer, a125 text, a126 integer, a127 text,
    a128 integer, a129 text, a130 integer, a131 text, a132 integer, a133 text, a134 integer, a135 text,
    a136 integer, a137 text, a138 integer, a139 text, a140 integer, a141 text, a142 integer, a143 text,
    a144 integer, a145 text, a146 integer, a147 text, a148 integer, a149 text, a150 integer, a151 text,
    a152 integer, a153 text, a154 integer, a155 text, a156 integer, a157 text, a158 integer, a159 text,
    a160 integer, a161 text, a162 integer, a163 text, a164 integer, a165 text, a166 integer, a167 text,
    a168 integer, a169 text, a170 integer, a171 text, a172 integer, a173 text, a174 integer, a175 text,
    a176 integer, a177 text, a178 integer, a179 text, a180 integer, a181 text, a182 integer, a183 text,
    a184 integer, a185 text, a186 integer, a187 text, a188 integer, a189 text, a190 integer, a191 text,
    a192 integer, a193 text, a194 integer, a195 text, a196 integer, a197 text, a198 integer, a199 text,
    id integer
);
\copy dim_wide from 'in/loaded.csv' csv header
create table layout (like dim_wide);
alter table dim_wide add sk bigint, add version integer default 1, add valid_from timestamp default '1900-01-01',
    add valid_to timestamp default '2199-12-31 23:59:59.999';
update dim_wide set sk = id + 1;
insert into dim_wide (sk, valid_from, valid_to) values (0, null, null);
alter table dim_wide add primary key (sk);
create index on dim_wide (id);
vacuum full analyze dim_wide;
vacuum dim_wide;
