set temp_buffers = '512MB';
set jit = off;
set enable_mergejoin = off;
begin;
create temp table snapshot (like layout, day date);
\copy snapshot from 'in/members.csv' csv header

create temp table delta as
select s.*, d.sk, d.version from snapshot s left join dim_wide d on d.id = s.id and d.valid_to > s.day
where (
    s.a0, s.a1, s.a2, s.a3, s.a4, s.a5, s.a6, s.a7, s.a8, s.a9, s.a10, s.a11, s.a12, s.a13, s.a14, s.a15, s.a16,
    s.a17, s.a18, s.a19, s.a20, s.a21, s.a22, s.a23, s.a24, s.a25, s.a26, s.a27, s.a28, s.a29, s.a30, s.a31, s.a32,
    s.a33, s.a34, s.a35, s.a36, s.a37, s.a38, s.a39, s.a40, s.a41, s.a42, s.a43, s.a44, s.a45, s.a46, s.a47, s.a48,
    s.a49, s.a50, s.a51, s.a52, s.a53, s.a54, s.a55, s.a56, s.a57, s.a58, s.a59, s.a60, s.a61, s.a62, s.a63, s.a64,
    s.a65, s.a66, s.a67, s.a68, s.a69, s.a70, s.a71, s.a72, s.a73, s.a74, s.a75, s.a76, s.a77, s.a78, s.a79, s.a80,
    s.a81, s.a82, s.a83, s.a84, s.a85, s.a86, s.a87, s.a88, s.a89, s.a90, s.a91, s.a92, s.a93, s.a94, s.a95, s.a96,
    s.a97, s.a98, s.a99, s.a100, s.a101, s.a102, s.a103, s.a104, s.a105, s.a106, s.a107, s.a108, s.a109, s.a110,
    s.a111, s.a112, s.a113, s.a114, s.a115, s.a116, s.a117, s.a118, s.a119, s.a120, s.a121, s.a122, s.a123, s.a124,
    s.a125, s.a126, s.a127, s.a128, s.a129, s.a130, s.a131, s.a132, s.a133, s.a134, s.a135, s.a136, s.a137, s.a138,
    s.a139, s.a140, s.a141, s.a142, s.a143, s.a144, s.a145, s.a146, s.a147, s.a148, s.a149, s.a150, s.a151, s.a152,
    s.a153, s.a154, s.a155, s.a156, s.a157, s.a158, s.a159, s.a160, s.a161, s.a162, s.a163, s.a164, s.a165, s.a166,
    s.a167, s.a168, s.a169, s.a170, s.a171, s.a172, s.a173, s.a174, s.a175, s.a176, s.a177, s.a178, s.a179, s.a180,
    s.a181, s.a182, s.a183, s.a184, s.a185, s.a186, s.a187, s.a188, s.a189, s.a190, s.a191, s.a192, s.a193, s.a194,
    s.a195, s.a196, s.a197, s.a198, s.a199
) is distinct from (
    d.a0, d.a1, d.a2, d.a3, d.a4, d.a5, d.a6, d.a7, d.a8, d.a9, d.a10, d.a11, d.a12, d.a13, d.a14, d.a15, d.a16,
    d.a17, d.a18, d.a19, d.a20, d.a21, d.a22, d.a23, d.a24, d.a25, d.a26, d.a27, d.a28, d.a29, d.a30, d.a31, d.a32,
    d.a33, d.a34, d.a35, d.a36, d.a37, d.a38, d.a39, d.a40, d.a41, d.a42, d.a43, d.a44, d.a45, d.a46, d.a47, d.a48,
    d.a49, d.a50, d.a51, d.a52, d.a53, d.a54, d.a55, d.a56, d.a57, d.a58, d.a59, d.a60, d.a61, d.a62, d.a63, d.a64,
    d.a65, d.a66, d.a67, d.a68, d.a69, d.a70, d.a71, d.a72, d.a73, d.a74, d.a75, d.a76, d.a77, d.a78, d.a79, d.a80,
    d.a81, d.a82, d.a83, d.a84, d.a85, d.a86, d.a87, d.a88, d.a89, d.a90, d.a91, d.a92, d.a93, d.a94, d.a95, d.a96,
    d.a97, d.a98, d.a99, d.a100, d.a101, d.a102, d.a103, d.a104, d.a105, d.a106, d.a107, d.a108, d.a109, d.a110,
    d.a111, d.a112, d.a113, d.a114, d.a115, d.a116, d.a117, d.a118, d.a119, d.a120, d.a121, d.a122, d.a123, d.a124,
    d.a125, d.a126, d.a127, d.a128, d.a129, d.a130, d.a131, d.a132, d.a133, d.a134, d.a135, d.a136, d.a137, d.a138,
    d.a139, d.a140, d.a141, d.a142, d.a143, d.a144, d.a145, d.a146, d.a147, d.a148, d.a149, d.a150, d.a151, d.a152,
    d.a153, d.a154, d.a155, d.a156, d.a157, d.a158, d.a159, d.a160, d.a161, d.a162, d.a163, d.a164, d.a165, d.a166,
    d.a167, d.a168, d.a169, d.a170, d.a171, d.a172, d.a173, d.a174, d.a175, d.a176, d.a177, d.a178, d.a179, d.a180,
    d.a181, d.a182, d.a183, d.a184, d.a185, d.a186, d.a187, d.a188, d.a189, d.a190, d.a191, d.a192, d.a193, d.a194,
    d.a195, d.a196, d.a197, d.a198, d.a199
);

update dim_wide d set valid_to = c.day from delta c where d.sk = c.sk;
insert into dim_wide select
    a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23,
    a24, a25, a26, a27, a28, a29, a30, a31, a32, a33, a34, a35, a36, a37, a38, a39, a40, a41, a42, a43, a44, a45,
    a46, a47, a48, a49, a50, a51, a52, a53, a54, a55, a56, a57, a58, a59, a60, a61, a62, a63, a64, a65, a66, a67,
    a68, a69, a70, a71, a72, a73, a74, a75, a76, a77, a78, a79, a80, a81, a82, a83, a84, a85, a86, a87, a88, a89,
    a90, a91, a92, a93, a94, a95, a96, a97, a98, a99, a100, a101, a102, a103, a104, a105, a106, a107, a108, a109,
    a110, a111, a112, a113, a114, a115, a116, a117, a118, a119, a120, a121, a122, a123, a124, a125, a126, a127,
    a128, a129, a130, a131, a132, a133, a134, a135, a136, a137, a138, a139, a140, a141, a142, a143, a144, a145,
    a146, a147, a148, a149, a150, a151, a152, a153, a154, a155, a156, a157, a158, a159, a160, a161, a162, a163,
    a164, a165, a166, a167, a168, a169, a170, a171, a172, a173, a174, a175, a176, a177, a178, a179, a180, a181,
    a182, a183, a184, a185, a186, a187, a188, a189, a190, a191, a192, a193, a194, a195, a196, a197, a198, a199,
    id, (select max(sk) from dim_wide) + row_number() over (), coalesce(version + 1, 1),
    case when version is null then '1900-01-01' else day end, '2199-12-31 23:59:59.999'
from delta;
commit;
