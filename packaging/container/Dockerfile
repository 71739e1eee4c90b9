# nginx under Ferry. From the top of the source:
#   docker build -f packaging/container/Dockerfile -t ferry-nginx .
#   docker run --name web --read-only --tmpfs /tmp --cap-drop ALL --security-opt no-new-privileges -p 8080:8080 -v "$PWD/site:/srv:ro" ferry-nginx

FROM debian:12-slim AS build
COPY . /source
WORKDIR /source
RUN scripts/install-packages runtime package && make package

FROM debian:12-slim
COPY --from=build /source/build/packages/ferry_*.deb /tmp/
RUN apt-get update \
    && apt-get install --yes --no-install-recommends nginx /tmp/ferry_*.deb \
    && rm -rf /tmp/ferry_*.deb /var/lib/apt/lists/*
COPY packaging/container/nginx.conf /etc/nginx/nginx.conf
# www-data
USER 33:33
EXPOSE 8080
STOPSIGNAL SIGQUIT
ENTRYPOINT ["ferry", "run", "--"]
CMD ["nginx", "-e", "stderr"]
