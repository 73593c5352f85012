import { listOf, parsed } from "../../config/setting-types.ts";

const TOPIC_ARN = /^arn:aws(-cn|-us-gov)?:sns:[a-z]{2}(-[a-z]+)+-\d+:\d{12}:[\w-]{1,256}$/;

export const sesSettings = {
  route: {
    POSTPROOF_SES_CONFIGURATION_SET: parsed(
      "the set's name",
      (name) => /^[\w-]{1,64}$/.exec(name)?.[0],
    ).optional(),
  },
  reports: {
    POSTPROOF_SES_TOPIC_ARN: listOf(
      "a topic such as arn:aws:sns:eu-west-1:123456789012:mail-events",
      (arn) => TOPIC_ARN.test(arn) && arn,
    ),
  },
};

export function parseAccessKey(apiKey: string) {
  const [, accessKeyId, secretAccessKey] = /^([\w-]+):([^:]+)$/.exec(apiKey) ?? [];
  return accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey } : undefined;
}
