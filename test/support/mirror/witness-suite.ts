import { generateKeyPairSync } from "node:crypto";
import { expect, it } from "vitest";
import { getCosignatureTime, parseCheckpointNote } from "../../../discovery/log/checkpoint.ts";
import { createSigner, parseVerifierKey } from "../../../discovery/log/verifier-key.ts";
import { MINUTE } from "../../../schemas/rules/limits.ts";
import { startWitness, startWitnessFixture, withOperatorName } from "./witness-fixture.ts";

/** The cases that depend on the storage engine. With a `database` in `getOptions()`, two instances share it. */
export function defineWitnessTests(testNetwork, getOptions = async () => ({})) {
  it("answers add-checkpoint with the status codes of c2sp.org/tlog-witness", async () => {
    const { entries, log, mirror } = await startWitnessFixture(testNetwork, await getOptions());
    const getStatus = async (body) => (await mirror.addCheckpoint(body)).status;
    const otherJwk = generateKeyPairSync("ed25519").privateKey.export({ format: "jwk" });
    const signAs = async (origin) => log.signLeaves(log.leaves, await createSigner("log", origin, otherJwk));
    const checkpoint = await log.signLeaves();
    expect(await getStatus("not a request")).toBe(400);
    expect(await getStatus(`old 0\n\n${await signAs("other.example")}`)).toBe(404);
    expect(await getStatus(`old 0\n\n${await signAs(log.signer.key.name)}`)).toBe(403);
    expect(await getStatus(`old 5\n\n${checkpoint}`)).toBe(400);
    expect(await getStatus(`old 0\n${Buffer.alloc(32).toString("base64")}\n\n${checkpoint}`)).toBe(422);

    const { status, text } = await mirror.addCheckpoint(`old 0\n\n${checkpoint}`);
    expect(status).toBe(200);
    const cosignedAt = await getCosignatureTime(
      parseCheckpointNote(checkpoint + text),
      parseVerifierKey(mirror.witnessKey),
    );
    expect(Math.abs(cosignedAt - Date.now())).toBeLessThan(MINUTE);
    const conflict = { status: 409, type: "text/x.tlog.size", text: "4\n" };
    expect(await mirror.addCheckpoint(`old 0\n\n${checkpoint}`)).toEqual(conflict);
    expect(await getStatus(`old 4\n\n${checkpoint}`)).toBe(200);

    log.publish(entries.slice(1));
    expect(await getStatus(`old 4\n\n${await log.signLeaves()}`)).toBe(422);
    expect(await getStatus(await log.buildWitnessRequest(4))).toBe(200);
    expect(await mirror.sync()).toMatchObject({ problem: null });
    expect((await mirror.get("/registry/v0/evidence/other.example")).status).toBe(404);
  });

  it("cosigns one of several concurrent checkpoints", async () => {
    const options = await getOptions();
    const { entries, log, mirror } = await startWitnessFixture(testNetwork, options);
    const instances = [mirror, options.database ? await startWitness(testNetwork, log.pin, options) : mirror];
    expect(instances[1].witnessKey).toBe(mirror.witnessKey);
    const requests = [];
    for (let index = 0; index < 8; index++) {
      log.publish([withOperatorName(entries[0], `Name ${index}`), ...entries.slice(1)]);
      requests.push(await log.buildWitnessRequest(0));
    }
    const replies = await Promise.all(requests.map((body, index) => instances[index % 2].addCheckpoint(body)));
    const cosignedSize = 6 + 2 * replies.findIndex(({ status }) => status === 200);
    const refusals = replies.filter(({ status }) => status !== 200).map(({ text }) => text);
    expect(refusals).toEqual(Array(7).fill(`${cosignedSize}\n`));
  });

  it("retains a false entry with its inclusion proof after upstream corrects it", async () => {
    const { entries, log, mirror } = await startWitnessFixture(testNetwork, await getOptions());
    const [{ id: host }] = entries;
    log.publish([withOperatorName(entries[0], "Impostor"), ...entries.slice(1)]);
    await mirror.sync();
    await expect.poll(() => mirror.getVerdict(host)).toMatchObject({ verdict: "differs" });
    log.publish(entries);
    await mirror.sync();

    const { currentVerdict, findings } = await mirror.loadVerifiedEvidence(host, [log.getLogKey()]);
    expect(currentVerdict).toBe("confirmed");
    expect(findings).toMatchObject([
      {
        finding: { differences: [{ field: "operator.name", upstream: "Impostor", observed: `Operator of ${host}` }] },
        statements: [{ kind: "leaf", index: 4, isKeyTrusted: true, object: expect.stringContaining("Impostor") }],
      },
    ]);
  });
}
