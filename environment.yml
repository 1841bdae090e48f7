# What building and running Samovar needs. Servers and linters are in tests/environment.yml.
name: samovar
channels: [conda-forge, nodefaults]
dependencies:
  - gxx_linux-64 14.*
  - cmake >=4.0
  - ninja >=1.11
  - ccache >=4.9
  - mold >=2.30
  - pkg-config
  - fmt >=11,<13
  - libabseil >=20250127
  - xxhash >=0.8,<0.9
  - fast_float >=8,<9
  - simdutf >=7,<9
  - icu >=75
  - pcre2 >=10.44,<11
  - libmpdec-devel >=4,<5
  - pugixml >=1.14,<2
  - nlohmann_json >=3.11,<4
  - cli11 >=2.4,<3
  - zlib >=1.3,<2
  - libzip >=1.11,<2
  - libgsf >=1.14.52,<2
  - glib >=2.80,<3
  - expat >=2.6,<3
  - openssl >=3.3,<4
  - quickjs >=2025.09.13
  - libpq >=17,<19
  - mariadb-connector-c >=3.4,<4
  - libsqlite >=3.46,<4
  - tzdata
  - gtest >=1.15,<2
