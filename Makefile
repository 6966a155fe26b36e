# Each target installs what it needs: from Debian as root, otherwise from CRAN into build/library.

DATA ?= ../shared/data
REPEATS ?= 200
PEERS ?= build/peers
SPARK ?= build/spark

LIBRARY := $(CURDIR)/build/library
export R_LIBS := $(LIBRARY)$(if $(R_LIBS),:$(R_LIBS))

NEED := Rscript tools/need.R
SOURCES := DESCRIPTION NAMESPACE R src/Makevars $(wildcard R/* src/*.[ch] man/*.Rd inst/* inst/*/*)

.PHONY: demo test install docs lint lint-r lint-c check coverage sanitize fuzz sql portable clean
.PHONY: arena grid simulate peers bench scaling spark
.PHONY: paper

demo: install
	Rscript tools/demo.R build/demo.png

test: install
	@$(NEED) testthat
	Rscript tools/test.R $(FILTER)

install: build/installed

# --preclean drops the unoptimised objects that pkgload and roxygen2 leave in src/.
build/installed: $(SOURCES)
	@mkdir -p "$(LIBRARY)"
	@$(NEED) compiler
	R CMD INSTALL --preclean --clean --library="$(LIBRARY)" . > build/install.log 2>&1 \
	  || { cat build/install.log; exit 1; }
	@touch $@

docs:
	@$(NEED) compiler roxygen2 pkgbuild
	Rscript tools/register.R
	Rscript -e 'roxygen2::roxygenise()'

lint: lint-r lint-c

lint-r: install
	@$(NEED) lintr cyclocomp
	Rscript tools/lint.R
	Rscript tools/check-names.R

lint-c:
	@$(NEED) compiler clang-format clang-tidy
	bash tools/lint-c.sh

check:
	@$(NEED) compiler pandoc qpdf Suggests
	bash tools/check.sh build/check

coverage:
	@$(NEED) compiler covr Suggests
	Rscript tools/coverage.R

sanitize:
	@$(NEED) compiler testthat
	bash tools/sanitize.sh

fuzz: install
	@$(NEED) Suggests
	Rscript tools/fuzz/run.R $(FUZZ)

sql: install
	@$(NEED) postgres DBI RSQLite RPostgreSQL knitr
	bash tools/check-sql.sh

portable:
	@$(NEED) compiler pandoc qpdf Suggests
	bash tools/check-matrix.sh
	bash tools/check-partners.sh
	bash tools/check-readme.sh

arena: install
	@$(NEED) ranger recalibratiNN conformalForecast survival
	for name in classifiers distributions dated; do \
	  Rscript bench/arena-$$name.R "$(DATA)/forecasts" || exit 1; done
	Rscript bench/arena-covariates.R "$(DATA)/uci"
	for name in online pools windows; do Rscript bench/arena-$$name.R "$(DATA)" || exit 1; done
	Rscript bench/arena-survival.R

grid: install
	@$(NEED) survival
	Rscript bench/grid/run.R $(REPEATS) "$(KINDS)" "$(DESIGNS)"

simulate: install
	@$(NEED) lme4 mice rms survival
	for script in bench/simulate-*.R; do Rscript "$$script" || exit 1; done

ONE_CORE := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

peers: install | build/released
	@$(NEED) hypergeo mgcv pROC riskRegression rms scoringRules scoringutils
	for name in risk survival forecasts; do $(ONE_CORE) Rscript bench/peers-$$name.R || exit 1; done
	$(ONE_CORE) Rscript bench/speed-online.R "$(DATA)"
	$(ONE_CORE) Rscript bench/speed-covariates.R "$(DATA)/uci"
	$(ONE_CORE) Rscript bench/speed-defaults.R build/released

# Version 0.2.0, as a baseline.
build/released:
	mkdir -p $@ $@-source
	git archive dfb608d | tar -x -C $@-source
	R CMD INSTALL --library=$@ $@-source

bench: install | $(PEERS)
	@$(NEED) monotone
	$(ONE_CORE) PEERS="$(PEERS)" Rscript bench/speed.R "$(CASES)"

scaling: install
	$(ONE_CORE) Rscript bench/scaling.R "$(CASES)"

spark: install | $(SPARK)
	SPARK_LOCAL_IP=127.0.0.1 micromamba run -p "$(abspath $(SPARK))" python bench/spark.py

$(PEERS):
	micromamba create -y -q -p "$(abspath $@)" -c conda-forge 'scikit-learn>=1.8' scipy

$(SPARK):
	micromamba create -y -q -p "$(abspath $@)" -c conda-forge pyspark pyarrow openjdk=17

paper: DATA = ../shared/data/uci
paper: SETTINGS = data="$(DATA)" $(if $(CACHE),cache="$(CACHE)")
paper: install
	Rscript inst/paper/run.R train $(SETTINGS)
	Rscript inst/paper/run.R score $(SETTINGS) output=inst/paper

clean:
	rm -rf build src/*.o src/*.so
