# From the top of the checkout: docker build --tag oddout --file deploy/Dockerfile .
ARG BASE=debian:12-slim

FROM $BASE AS build
WORKDIR /source
COPY deploy/install-packages.sh deploy/
COPY deploy/packages/build.txt deploy/packages/
RUN deploy/install-packages.sh build
COPY . .
ARG OPTIMIZATION=2
RUN meson setup build --prefix /usr --strip -Db_pie=true -Doptimization=$OPTIMIZATION \
    && ninja -C build oddout oddout-node oddout-coordinator \
    && meson install -C build --no-rebuild --tags runtime --destdir /installed

FROM $BASE
COPY deploy/packages/runtime.txt /tmp/
RUN apt-get update -qq \
    && sed '/^#/d' /tmp/runtime.txt | DEBIAN_FRONTEND=noninteractive xargs apt-get install -qq --no-install-recommends \
    && apt-get clean && rm -rf /var/lib/apt/lists/* /tmp/runtime.txt \
    && useradd --uid 7400 --user-group --home-dir /var/lib/oddout --shell /usr/sbin/nologin oddout \
    && install -d -o oddout -g oddout /var/lib/oddout /var/lib/oddout-keys
COPY --from=build /installed/ /
USER 7400:7400
CMD ["oddout", "--help"]
