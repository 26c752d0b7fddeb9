troupe_library(
  pool
  SOURCES archive.cc equilibrium.cc league.cc matchmaker.cc opponents.cc oracle.cc payoffs.cc pool.cc ratings.cc
          standings.cc
  USES troupe_play Eigen3::Eigen)
troupe_library(league SOURCES office.cc service.cc USES troupe_pool troupe_rpc)
