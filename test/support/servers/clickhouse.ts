import { writeFile } from "node:fs/promises";
import { answersOk, startProgram } from "./program";

const password = "clickhouse-own-password";

const userOf = (name: string) =>
  `<${name}><password>${password}</password><networks><ip>127.0.0.1</ip></networks><profile>${name}</profile><quota>default</quota></${name}>`;

/** With the users `default`, who may do anything, and `reader`, whose profile is read-only. */
export async function startClickHouse() {
  const server = await startProgram({
    program: "clickhouse-server",
    refusesRoot: true,
    prepare: ({ folder, port }) =>
      writeFile(
        `${folder}/config.xml`,
        `<yandex>
          <logger><console>1</console><level>warning</level></logger>
          <listen_host>127.0.0.1</listen_host><http_port>${port}</http_port>
          <path>${folder}/data/</path><mark_cache_size>10000000</mark_cache_size><timezone>UTC</timezone>
          <users_config>config.xml</users_config>
          <profiles><default/><reader><readonly>1</readonly></reader></profiles>
          <users>${userOf("default")}${userOf("reader")}</users>
          <quotas><default/></quotas>
        </yandex>`,
      ),
    args: ({ folder }) => [`--config-file=${folder}/config.xml`],
    isReady: ({ port }) => answersOk(`http://127.0.0.1:${port}/ping`),
  });
  async function query(body: string) {
    const reply = await fetch(`http://127.0.0.1:${server.port}/?password=${password}`, { method: "POST", body });
    const text = await reply.text();
    if (!reply.ok) throw new Error(text);
    return text.trim();
  }
  return { ...server, query, url: `http://default:${password}@127.0.0.1:${server.port}/default` };
}
