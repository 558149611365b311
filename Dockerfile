# Untested: no container engine has built this file. `npm test -- package` tests the same package without one.
FROM node:24-bookworm AS build
WORKDIR /source
COPY . .
RUN npm pack --pack-destination /tmp
# The SQLite driver is set up here, where there is a compiler.
RUN npm install --global --prefix /opt/toolgate --allow-scripts=better-sqlite3 /tmp/toolgate-*.tgz

FROM node:24-bookworm-slim
COPY --from=build /opt/toolgate /opt/toolgate
ENV PATH=/opt/toolgate/bin:$PATH TOOLGATE_HOST=0.0.0.0 TOOLGATE_DATA_DIR=/data
RUN install --directory --owner node --group node --mode 700 /data
USER node
VOLUME /data
EXPOSE 3000
HEALTHCHECK --start-period=60s CMD ["node", "--eval", "fetch(`http://127.0.0.1:${process.env.PORT ?? 3000}/api/health`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["toolgate"]
