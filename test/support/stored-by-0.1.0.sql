-- What release 0.1.0 stored. scripts/store-first-release.ts writes this file.
INSERT INTO postproof.api_keys (id, name, digest, prefix, created_at, revoked_at) VALUES
	('0f2a40a0-f764-45c7-8e46-b36685eeea06', 'shop', '06cef887592ace8c4a8b2c3c276aacba', 'pp_62a1f7', '2027-01-04 08:41:38.264772+00', NULL),
	('a0ff79dd-c7af-4ccf-968c-27c1a2b84934', 'old', 'b6be859ef7ff199254bee4491a86b983', 'pp_0ab13a', '2027-01-04 08:41:39.840956+00', '2027-01-04 08:41:41.035749+00');
INSERT INTO postproof.audit_log (id, at, actor, action, target, detail, reason, correlation_id) OVERRIDING SYSTEM VALUE VALUES
	(1, '2027-01-04 08:41:38.269824+00', 'command line', 'key.create', 'shop', NULL, NULL, NULL),
	(2, '2027-01-04 08:41:39.846406+00', 'command line', 'key.create', 'old', NULL, NULL, NULL),
	(3, '2027-01-04 08:41:41.038732+00', 'command line', 'key.revoke', 'old', NULL, NULL, NULL),
	(4, '2027-01-04 08:41:43.194801+00', 'command line', 'staff.add', 'jo@staff.test', 'support', NULL, NULL),
	(5, '2027-01-04 08:41:53.482756+00', 'jo@staff.test', 'staff.sign_in', NULL, 'password', NULL, NULL),
	(6, '2027-01-04 08:41:53.585368+00', 'jo@staff.test', 'search', 'address:01a2dfdc-a7f5-7d0a-a2c5-5337bd9004ff', 'address', NULL, NULL);
INSERT INTO postproof.budgets (subject, kind, window_seconds, used, resets_at) VALUES
	('e7859650e41292d4acdc3cc1b3d14a36', 'mail_per_address_with_key', 86400, 1, '2027-01-05 08:41:49.806688+00'),
	('e7859650e41292d4acdc3cc1b3d14a36', 'mail_per_address_with_key', 900, 1, '2027-01-04 08:56:49.806688+00'),
	('32e6b97be20883ffdf0226372cbd8add', 'mail_per_address_with_key', 86400, 1, '2027-01-05 08:41:50.69588+00'),
	('32e6b97be20883ffdf0226372cbd8add', 'mail_per_address_with_key', 900, 1, '2027-01-04 08:56:50.69588+00'),
	('ece5ee65160bb64aefd2d18d1cdf24af', 'code_per_address', 86400, 1, '2027-01-05 08:41:51.070564+00'),
	('ece5ee65160bb64aefd2d18d1cdf24af', 'code_per_address', 900, 1, '2027-01-04 08:56:51.070564+00'),
	('01a2dfdc-ac34-77c8-8be2-a66d975bcf6a', 'resend', 300, 1, '2027-01-04 08:46:51.096109+00'),
	('ece5ee65160bb64aefd2d18d1cdf24af', 'mail_per_address_with_key', 86400, 2, '2027-01-05 08:41:50.891876+00'),
	('ece5ee65160bb64aefd2d18d1cdf24af', 'mail_per_address_with_key', 900, 2, '2027-01-04 08:56:50.891876+00'),
	('b976caee845c64ddf9595f200fdfb300', 'mail_per_address_with_key', 86400, 1, '2027-01-05 08:41:51.235103+00'),
	('b976caee845c64ddf9595f200fdfb300', 'mail_per_address_with_key', 900, 1, '2027-01-04 08:56:51.235103+00'),
	('212337a69f1dc3ff5c4f51448a074342', 'mail_per_address_with_key', 86400, 1, '2027-01-05 08:41:51.494966+00'),
	('212337a69f1dc3ff5c4f51448a074342', 'mail_per_address_with_key', 900, 1, '2027-01-04 08:56:51.494966+00'),
	('b189a09809fe42d5ba9cd3497c73e3d2', 'mail_per_address_with_key', 86400, 1, '2027-01-05 08:41:51.619076+00'),
	('b189a09809fe42d5ba9cd3497c73e3d2', 'mail_per_address_with_key', 900, 1, '2027-01-04 08:56:51.619076+00'),
	('b7a7867dd495d2404ad3fe1a02b6c39f', 'mail_per_address_with_key', 86400, 1, '2027-01-05 08:41:53.636036+00'),
	('b7a7867dd495d2404ad3fe1a02b6c39f', 'mail_per_address_with_key', 900, 1, '2027-01-04 08:56:53.636036+00'),
	('60879bc1381b9da6f9ee99283d298eee', 'mail_per_address_with_key', 86400, 1, '2027-01-05 08:41:53.821891+00'),
	('60879bc1381b9da6f9ee99283d298eee', 'mail_per_address_with_key', 900, 1, '2027-01-04 08:56:53.821891+00'),
	('6130c57fc21b021f40b3a8cb90783d0b', 'mail_per_address_with_key', 86400, 1, '2027-01-05 08:41:53.88426+00'),
	('6130c57fc21b021f40b3a8cb90783d0b', 'mail_per_address_with_key', 900, 1, '2027-01-04 08:56:53.88426+00');
INSERT INTO postproof.users (id, key, external_id, verified_email, verified_address_key, verified_at, created_at) OVERRIDING SYSTEM VALUE VALUES
	(1, 'de8450580690700ca66cf05289f0a8c5', '7', 'proven@example.test', 'e7859650e41292d4acdc3cc1b3d14a36', '2027-01-04 08:41:50.41848+00', '2027-01-04 08:41:49.807727+00'),
	(2, '0012c594e08cfd21cc9b1f2995a649d5', NULL, NULL, NULL, NULL, '2027-01-04 08:41:50.696403+00'),
	(3, 'a8caaf47d757576481ea4ed45ee8e68a', NULL, NULL, NULL, NULL, '2027-01-04 08:41:50.892032+00'),
	(4, '6a0d5e797b6a0f19e9eb0cf2d0946b67', NULL, NULL, NULL, NULL, '2027-01-04 08:41:51.235309+00'),
	(5, 'c6db69cb8e736fafafc8f1dd6107b689', NULL, NULL, NULL, NULL, '2027-01-04 08:41:51.495085+00'),
	(6, '0cc868ef809a9f2a5165043ba3536dfa', NULL, NULL, NULL, NULL, '2027-01-04 08:41:51.619223+00'),
	(7, '0099078bbbd0687442aa92d0a864e160', NULL, NULL, NULL, NULL, '2027-01-04 08:41:53.636365+00'),
	(8, '42ea6f13d4c0c0c4909ec733081dab9e', NULL, NULL, NULL, NULL, '2027-01-04 08:41:53.822066+00'),
	(9, '717c59754d6e1e24bb7832bbfbfa69ba', NULL, NULL, NULL, NULL, '2027-01-04 08:41:53.884452+00');
INSERT INTO postproof.verifications (id, user_id, email, address_key, domain, state, method, lifetime_seconds, begun_with_key, locale, redirect_url, metadata, created_at, closed_at) VALUES
	('01a2dfdc-a7f1-7542-a178-5ec45b39b41f', 1, 'proven@example.test', 'e7859650e41292d4acdc3cc1b3d14a36', 'example.test', 'verified', 'both', 1800, true, NULL, NULL, '{"plan":"café"}', '2027-01-04 08:41:49.819547+00', '2027-01-04 08:41:50.41848+00'),
	('01a2dfdc-ab6a-723c-842e-f993d6bfd4d6', 2, 'mailed@example.test', '32e6b97be20883ffdf0226372cbd8add', 'example.test', 'open', 'both', 1800, true, NULL, NULL, NULL, '2027-01-04 08:41:50.699882+00', NULL),
	('01a2dfdc-ac34-77c8-8be2-a66d975bcf6a', 3, 'resent@example.test', 'ece5ee65160bb64aefd2d18d1cdf24af', 'example.test', 'open', 'both', 1800, true, NULL, 'https://app.acme.example/in?a=1', NULL, '2027-01-04 08:41:50.900858+00', NULL),
	('01a2dfdc-ad86-75c9-af8d-d0da7ed067c5', 4, 'cancelled@example.test', 'b976caee845c64ddf9595f200fdfb300', 'example.test', 'cancelled', 'both', 1800, true, NULL, NULL, NULL, '2027-01-04 08:41:51.241072+00', '2027-01-04 08:41:51.432161+00'),
	('01a2dfdc-ae88-72aa-878c-7b4d7511bc97', 5, 'dead@example.test', '212337a69f1dc3ff5c4f51448a074342', 'example.test', 'open', 'both', 1800, true, NULL, NULL, NULL, '2027-01-04 08:41:51.496861+00', NULL),
	('01a2dfdc-af04-76bd-aa1e-ae03c8fc9b94', 6, 'deferred@example.test', 'b189a09809fe42d5ba9cd3497c73e3d2', 'example.test', 'open', 'both', 1800, true, NULL, NULL, NULL, '2027-01-04 08:41:51.621402+00', NULL),
	('01a2dfdc-b6f1-7ef6-90ca-b297fb8cfab2', 7, 'claimed@example.test', 'b7a7867dd495d2404ad3fe1a02b6c39f', 'example.test', 'open', 'both', 1800, true, NULL, NULL, NULL, '2027-01-04 08:41:53.65042+00', NULL),
	('01a2dfdc-b79e-7de9-b951-80c910fce4dc', 8, 'waiting@example.test', '60879bc1381b9da6f9ee99283d298eee', 'example.test', 'open', 'both', 1800, true, 'de', NULL, NULL, '2027-01-04 08:41:53.8239+00', NULL),
	('01a2dfdc-b7e4-75aa-a458-4d692187a7c3', 9, 'bulk@example.test', '6130c57fc21b021f40b3a8cb90783d0b', 'example.test', 'open', 'both', 1800, true, NULL, NULL, NULL, '2027-01-04 08:41:53.893951+00', NULL);
INSERT INTO postproof.verification_attempts (id, verification_id, user_id, attempt_number, request_id, correlation_id, idempotency_key, fingerprint, seed, token_digest, code_digest, status, reason, provider_message_id, created_at, expires_at, confirmed_at) VALUES
	('01a2dfdc-a7f5-7d0a-a2c5-5337bd9004ff', '01a2dfdc-a7f1-7542-a178-5ec45b39b41f', 1, 1, 'req_ae4a681dfb3ba790aa778f866eb6b09a', 'ab0a1b1f-cd30-4b0c-b4ff-1007ad4796ef', NULL, NULL, NULL, '30136bea5370b4c2927c349ea731adf8', '8d1fce1eac68cb7d821c4acc899e7ee2', 'confirmed', NULL, NULL, '2027-01-04 08:41:49.820347+00', '2027-01-04 09:11:50.325085+00', '2027-01-04 08:41:50.41848+00'),
	('01a2dfdc-ab6b-7ec4-9d1d-0f0fbb2c2c8e', '01a2dfdc-ab6a-723c-842e-f993d6bfd4d6', 2, 1, 'req_c47ebb91c8cae8cf5ad0ea19ed3542c4', 'c0efbc6e-85c5-4590-a782-04accef61f90', '200651a8b2d5912f692db89468a7d47d', 'add9fbc1a0734c59a1b48fd8a1a51d7e', NULL, '237df979da21c4a030a181fa8d055b55', 'bd9852f94d68ed0ae7e2243dabe093b1', 'sent', NULL, NULL, '2027-01-04 08:41:50.7003+00', '2027-01-04 09:11:50.802515+00', NULL),
	('01a2dfdc-ac34-724a-8c6e-27bd8380fb0d', '01a2dfdc-ac34-77c8-8be2-a66d975bcf6a', 3, 1, 'req_72209ccfc86890469a46ab8f57dfd2b5', '3995b0b5-994c-4cba-8889-31cb902d3cac', NULL, NULL, NULL, 'b847dde5905cdae66325c9764fef6362', '91d56772bd9e360ad2d255644403215b', 'sent', NULL, NULL, '2027-01-04 08:41:50.901113+00', '2027-01-04 09:11:51.015436+00', NULL),
	('01a2dfdc-acfc-7463-a908-b48530385228', '01a2dfdc-ac34-77c8-8be2-a66d975bcf6a', 3, 2, 'req_677fe546423f88d627df7f30f9162069', '30625eea-6b00-49fb-96bf-6ca078725385', NULL, NULL, NULL, '919321610f83b2927a35dd7c582dd5b5', '36d00088263d64a475fb8dad16108309', 'sent', NULL, NULL, '2027-01-04 08:41:51.101867+00', '2027-01-04 09:11:51.170892+00', NULL),
	('01a2dfdc-ad87-7cb5-9c7e-12c540469173', '01a2dfdc-ad86-75c9-af8d-d0da7ed067c5', 4, 1, 'req_84154f3239aeaf897dddade0e0afa023', 'e54ea44c-bbc2-48b9-bafd-5fd3ff4c1867', NULL, NULL, NULL, '4d539c86039cbdb03fbac0b048f53974', '07da88d289bc78987274e95da117a5a3', 'revoked', 'cancelled', NULL, '2027-01-04 08:41:51.241178+00', '2027-01-04 08:41:51.426113+00', NULL),
	('01a2dfdc-ae88-7889-847d-f9dbe67c0a7e', '01a2dfdc-ae88-72aa-878c-7b4d7511bc97', 5, 1, 'req_f41761748f5a65e58f68cec17de60325', '32e5e9df-71d4-4756-81ab-f6197601d704', NULL, NULL, NULL, 'f732565e70b13c9f6caee9c1d778d4de', 'cff883326edffd93a49798b315ff6d5e', 'failed', 'mailbox_unknown', NULL, '2027-01-04 08:41:51.496961+00', '2027-01-04 09:11:51.50254+00', NULL),
	('01a2dfdc-af04-7be3-86de-9fbdc1f42530', '01a2dfdc-af04-76bd-aa1e-ae03c8fc9b94', 6, 1, 'req_308d8d504c3fbcad5e52e6a88fbcb77d', 'a083af24-1c86-4545-8ef6-328ba0a8d385', NULL, NULL, 'f3ed020c47915ec53eea99469bad3285', '43edca51835396c0193f8545f058e588', '6811630db8ae4e76b9e7667460dd5ca9', 'queued', 'deferred', NULL, '2027-01-04 08:41:51.621508+00', '2027-01-04 09:11:52.880234+00', NULL),
	('01a2dfdc-b6f1-721b-9860-5bfe9dcf1c49', '01a2dfdc-b6f1-7ef6-90ca-b297fb8cfab2', 7, 1, 'req_27ee4fa4c656a5e165718bcd33331637', 'd135c96a-96e5-4b49-b4f9-8f66ca9f317a', NULL, NULL, 'e985ed5325e183e27f3711b2401d61e8', '792887eab2fd6a8b0e8f75c1a4af60b4', 'd5966b368f71718cddd093310a3809d2', 'sending', NULL, NULL, '2027-01-04 08:41:53.650658+00', '2027-01-04 09:11:53.673054+00', NULL),
	('01a2dfdc-b79e-712d-be0b-6651a10c439b', '01a2dfdc-b79e-7de9-b951-80c910fce4dc', 8, 1, 'req_2c5aa9e807e9759d868ff15ff2c6540b', '44a6bc50-e780-40b1-848a-3551fff26157', NULL, NULL, '8c0f1d1da0bf603374b47fd6064a2503', 'a94c56bfcacd0e463c5dab8c40281f97', 'cc834ff4717612c1891f7581fcb4f8ee', 'queued', NULL, NULL, '2027-01-04 08:41:53.824022+00', '2027-01-04 09:11:53.821891+00', NULL),
	('01a2dfdc-b7e4-7626-93d5-df3f8938dc39', '01a2dfdc-b7e4-75aa-a458-4d692187a7c3', 9, 1, 'req_af425cede93f3f7c530970ddd760631a', 'd689e620-700b-4457-a30e-289b6ba2051e', NULL, NULL, '12f48bcf060ee36cb1be63cf93f3c116', 'e96126c34674cc6bd15ea5552127949b', '8696bfe7ab048f9012c9d2b89a573510', 'queued', NULL, NULL, '2027-01-04 08:41:53.894096+00', '2027-01-04 09:11:53.88426+00', NULL);
INSERT INTO postproof.email_outbox (id, event_type, aggregate_id, payload, bulk, lease_owner, lease_until, tries, uncertain_tries, last_try, created_at, sent_at, traceparent) VALUES
	('01a2dfdc-a80d-79b5-93ff-d50828e3c2f0', 'email_verification_requested', '01a2dfdc-a7f5-7d0a-a2c5-5337bd9004ff', '{"attempt_id": "01a2dfdc-a7f5-7d0a-a2c5-5337bd9004ff"}', false, NULL, NULL, 1, 0, false, '2027-01-04 08:41:49.853278+00', '2027-01-04 08:41:50.325085+00', NULL),
	('01a2dfdc-ab76-7bdf-97b1-a54d3a0ff3c5', 'email_verification_requested', '01a2dfdc-ab6b-7ec4-9d1d-0f0fbb2c2c8e', '{"attempt_id": "01a2dfdc-ab6b-7ec4-9d1d-0f0fbb2c2c8e"}', false, NULL, NULL, 1, 0, false, '2027-01-04 08:41:50.710881+00', '2027-01-04 08:41:50.802515+00', NULL),
	('01a2dfdc-ac39-72fa-bc92-98bdab7d6997', 'email_verification_requested', '01a2dfdc-ac34-724a-8c6e-27bd8380fb0d', '{"attempt_id": "01a2dfdc-ac34-724a-8c6e-27bd8380fb0d"}', false, NULL, NULL, 1, 0, false, '2027-01-04 08:41:50.906707+00', '2027-01-04 08:41:51.015436+00', NULL),
	('01a2dfdc-ad00-761c-b1d5-165489540d4a', 'email_verification_requested', '01a2dfdc-acfc-7463-a908-b48530385228', '{"attempt_id": "01a2dfdc-acfc-7463-a908-b48530385228"}', false, NULL, NULL, 1, 0, false, '2027-01-04 08:41:51.105402+00', '2027-01-04 08:41:51.170892+00', NULL),
	('01a2dfdc-ad8d-7a64-8a1b-5e5462c6ab32', 'email_verification_requested', '01a2dfdc-ad87-7cb5-9c7e-12c540469173', '{"attempt_id": "01a2dfdc-ad87-7cb5-9c7e-12c540469173"}', false, NULL, NULL, 1, 0, false, '2027-01-04 08:41:51.246765+00', '2027-01-04 08:41:51.300644+00', NULL),
	('01a2dfdc-ae8b-7321-942a-778196ddda04', 'email_verification_requested', '01a2dfdc-ae88-7889-847d-f9dbe67c0a7e', '{"attempt_id": "01a2dfdc-ae88-7889-847d-f9dbe67c0a7e"}', false, NULL, NULL, 1, 0, false, '2027-01-04 08:41:51.499744+00', NULL, NULL),
	('01a2dfdc-af06-7ae7-86b5-933dde43f662', 'email_verification_requested', '01a2dfdc-af04-7be3-86de-9fbdc1f42530', '{"attempt_id": "01a2dfdc-af04-7be3-86de-9fbdc1f42530"}', false, NULL, NULL, 2, 0, false, '2027-01-04 08:41:51.62303+00', NULL, NULL),
	('01a2dfdc-b700-7a6b-8944-f64e7a4a33f9', 'email_verification_requested', '01a2dfdc-b6f1-721b-9860-5bfe9dcf1c49', '{"attempt_id": "01a2dfdc-b6f1-721b-9860-5bfe9dcf1c49"}', false, '6b449d2e-e0d2-49e6-aa38-291b369e832e', '2027-01-04 08:42:08.673054+00', 1, 0, false, '2027-01-04 08:41:53.665046+00', NULL, NULL),
	('01a2dfdc-b7a0-7997-af7c-e9eaa6b3437b', 'email_verification_requested', '01a2dfdc-b79e-712d-be0b-6651a10c439b', '{"attempt_id": "01a2dfdc-b79e-712d-be0b-6651a10c439b"}', false, NULL, NULL, 0, 0, false, '2027-01-04 08:41:53.825319+00', NULL, NULL),
	('01a2dfdc-b7e7-745f-9be1-ee397feb3f3a', 'email_verification_requested', '01a2dfdc-b7e4-7626-93d5-df3f8938dc39', '{"attempt_id": "01a2dfdc-b7e4-7626-93d5-df3f8938dc39"}', true, NULL, NULL, 0, 0, false, '2027-01-04 08:41:53.897532+00', NULL, NULL);
INSERT INTO postproof.events (attempt_id, id, type, at, correlation_id, reason, detail) OVERRIDING SYSTEM VALUE VALUES
	('01a2dfdc-a7f5-7d0a-a2c5-5337bd9004ff', 1, 'attempt.created', '2027-01-04 08:41:49.854183+00', NULL, NULL, NULL),
	('01a2dfdc-a7f5-7d0a-a2c5-5337bd9004ff', 2, 'outbox.committed', '2027-01-04 08:41:49.854251+00', NULL, NULL, NULL),
	('01a2dfdc-a7f5-7d0a-a2c5-5337bd9004ff', 3, 'delivery.claimed', '2027-01-04 08:41:49.910283+00', NULL, NULL, NULL),
	('01a2dfdc-a7f5-7d0a-a2c5-5337bd9004ff', 4, 'delivery.sent', '2027-01-04 08:41:50.357628+00', NULL, NULL, '250 OK: message queued'),
	('01a2dfdc-a7f5-7d0a-a2c5-5337bd9004ff', 5, 'token.consumed', '2027-01-04 08:41:50.42045+00', 'the-proof', 'link', NULL),
	('01a2dfdc-a7f5-7d0a-a2c5-5337bd9004ff', 6, 'webhook.queued', '2027-01-04 08:41:50.422197+00', 'the-proof', 'verification.verified', NULL),
	('01a2dfdc-a7f5-7d0a-a2c5-5337bd9004ff', 7, 'webhook.retried', '2027-01-04 08:41:50.652624+00', NULL, 'endpoint_error', 'verification.verified, try 1: HTTP 500'),
	('01a2dfdc-ab6b-7ec4-9d1d-0f0fbb2c2c8e', 8, 'attempt.created', '2027-01-04 08:41:50.711388+00', NULL, NULL, NULL),
	('01a2dfdc-ab6b-7ec4-9d1d-0f0fbb2c2c8e', 9, 'outbox.committed', '2027-01-04 08:41:50.711404+00', NULL, NULL, NULL),
	('01a2dfdc-ab6b-7ec4-9d1d-0f0fbb2c2c8e', 10, 'delivery.claimed', '2027-01-04 08:41:50.737201+00', NULL, NULL, NULL),
	('01a2dfdc-ab6b-7ec4-9d1d-0f0fbb2c2c8e', 11, 'delivery.sent', '2027-01-04 08:41:50.810139+00', NULL, NULL, '250 OK: message queued'),
	('01a2dfdc-ac34-724a-8c6e-27bd8380fb0d', 12, 'attempt.created', '2027-01-04 08:41:50.907296+00', NULL, NULL, NULL),
	('01a2dfdc-ac34-724a-8c6e-27bd8380fb0d', 13, 'outbox.committed', '2027-01-04 08:41:50.907305+00', NULL, NULL, NULL),
	('01a2dfdc-ac34-724a-8c6e-27bd8380fb0d', 14, 'delivery.claimed', '2027-01-04 08:41:50.947215+00', NULL, NULL, NULL),
	('01a2dfdc-ac34-724a-8c6e-27bd8380fb0d', 15, 'delivery.sent', '2027-01-04 08:41:51.026142+00', NULL, NULL, '250 OK: message queued'),
	('01a2dfdc-ac34-724a-8c6e-27bd8380fb0d', 16, 'token.rejected', '2027-01-04 08:41:51.08462+00', '0db0fde0-0474-445c-88e0-43327984aac0', 'wrong_code', NULL),
	('01a2dfdc-acfc-7463-a908-b48530385228', 17, 'attempt.created', '2027-01-04 08:41:51.105533+00', NULL, NULL, NULL),
	('01a2dfdc-acfc-7463-a908-b48530385228', 18, 'outbox.committed', '2027-01-04 08:41:51.105541+00', NULL, NULL, NULL),
	('01a2dfdc-acfc-7463-a908-b48530385228', 19, 'delivery.claimed', '2027-01-04 08:41:51.127435+00', NULL, NULL, NULL),
	('01a2dfdc-acfc-7463-a908-b48530385228', 20, 'delivery.sent', '2027-01-04 08:41:51.17369+00', NULL, NULL, '250 OK: message queued'),
	('01a2dfdc-ad87-7cb5-9c7e-12c540469173', 21, 'attempt.created', '2027-01-04 08:41:51.246924+00', NULL, NULL, NULL),
	('01a2dfdc-ad87-7cb5-9c7e-12c540469173', 22, 'outbox.committed', '2027-01-04 08:41:51.246932+00', NULL, NULL, NULL),
	('01a2dfdc-ad87-7cb5-9c7e-12c540469173', 23, 'delivery.claimed', '2027-01-04 08:41:51.268841+00', NULL, NULL, NULL),
	('01a2dfdc-ad87-7cb5-9c7e-12c540469173', 24, 'delivery.sent', '2027-01-04 08:41:51.308843+00', NULL, NULL, '250 OK: message queued'),
	('01a2dfdc-ad87-7cb5-9c7e-12c540469173', 25, 'attempt.revoked', '2027-01-04 08:41:51.449091+00', 'f5f8cdb9-eaf5-458a-b222-269a210ee952', 'cancelled', NULL),
	('01a2dfdc-ae88-7889-847d-f9dbe67c0a7e', 26, 'attempt.created', '2027-01-04 08:41:51.499883+00', NULL, NULL, NULL),
	('01a2dfdc-ae88-7889-847d-f9dbe67c0a7e', 27, 'outbox.committed', '2027-01-04 08:41:51.499891+00', NULL, NULL, NULL),
	('01a2dfdc-ae88-7889-847d-f9dbe67c0a7e', 28, 'delivery.claimed', '2027-01-04 08:41:51.525989+00', NULL, NULL, NULL),
	('01a2dfdc-ae88-7889-847d-f9dbe67c0a7e', 29, 'delivery.failed', '2027-01-04 08:41:51.560248+00', NULL, 'mailbox_unknown', '550 5.1.1 <***@example.test>: no such user'),
	('01a2dfdc-ae88-7889-847d-f9dbe67c0a7e', 30, 'webhook.queued', '2027-01-04 08:41:51.562085+00', NULL, 'verification.undeliverable', NULL),
	('01a2dfdc-ae88-7889-847d-f9dbe67c0a7e', 31, 'address.suppressed', '2027-01-04 08:41:51.562595+00', NULL, 'mailbox_unknown', 'For 7 days'),
	('01a2dfdc-af04-7be3-86de-9fbdc1f42530', 32, 'attempt.created', '2027-01-04 08:41:51.623144+00', NULL, NULL, NULL),
	('01a2dfdc-af04-7be3-86de-9fbdc1f42530', 33, 'outbox.committed', '2027-01-04 08:41:51.623151+00', NULL, NULL, NULL),
	('01a2dfdc-af04-7be3-86de-9fbdc1f42530', 34, 'delivery.claimed', '2027-01-04 08:41:51.640859+00', NULL, NULL, NULL),
	('01a2dfdc-a7f5-7d0a-a2c5-5337bd9004ff', 35, 'webhook.retried', '2027-01-04 08:41:51.708855+00', NULL, 'endpoint_error', 'verification.verified, try 2: HTTP 500'),
	('01a2dfdc-ae88-7889-847d-f9dbe67c0a7e', 36, 'webhook.retried', '2027-01-04 08:41:51.717654+00', NULL, 'endpoint_error', 'verification.undeliverable, try 1: HTTP 500'),
	('01a2dfdc-af04-7be3-86de-9fbdc1f42530', 37, 'delivery.retried', '2027-01-04 08:41:51.794355+00', NULL, 'deferred', '451 4.3.0 Try again later'),
	('01a2dfdc-ae88-7889-847d-f9dbe67c0a7e', 38, 'webhook.retried', '2027-01-04 08:41:52.778221+00', NULL, 'endpoint_error', 'verification.undeliverable, try 2: HTTP 500'),
	('01a2dfdc-af04-7be3-86de-9fbdc1f42530', 39, 'delivery.claimed', '2027-01-04 08:41:52.892791+00', NULL, NULL, NULL),
	('01a2dfdc-af04-7be3-86de-9fbdc1f42530', 40, 'delivery.retried', '2027-01-04 08:41:53.077068+00', NULL, 'deferred', '451 4.3.0 Try again later'),
	('01a2dfdc-a7f5-7d0a-a2c5-5337bd9004ff', 41, 'webhook.retried', '2027-01-04 08:41:53.647379+00', NULL, 'endpoint_error', 'verification.verified, try 3: HTTP 500'),
	('01a2dfdc-b6f1-721b-9860-5bfe9dcf1c49', 42, 'attempt.created', '2027-01-04 08:41:53.665381+00', NULL, NULL, NULL),
	('01a2dfdc-b6f1-721b-9860-5bfe9dcf1c49', 43, 'outbox.committed', '2027-01-04 08:41:53.6654+00', NULL, NULL, NULL),
	('01a2dfdc-b6f1-721b-9860-5bfe9dcf1c49', 44, 'delivery.claimed', '2027-01-04 08:41:53.705744+00', NULL, NULL, NULL),
	('01a2dfdc-b79e-712d-be0b-6651a10c439b', 45, 'attempt.created', '2027-01-04 08:41:53.825446+00', NULL, NULL, NULL),
	('01a2dfdc-b79e-712d-be0b-6651a10c439b', 46, 'outbox.committed', '2027-01-04 08:41:53.825454+00', NULL, NULL, NULL),
	('01a2dfdc-b7e4-7626-93d5-df3f8938dc39', 47, 'attempt.created', '2027-01-04 08:41:53.897684+00', NULL, NULL, NULL),
	('01a2dfdc-b7e4-7626-93d5-df3f8938dc39', 48, 'outbox.committed', '2027-01-04 08:41:53.897692+00', NULL, NULL, NULL);
INSERT INTO postproof.purges (name, place, due_at, caught_up_at) VALUES
	('budgets', NULL, '2027-01-04 08:41:58.181257+00', '2027-01-04 08:41:48.181257+00'),
	('verifications', NULL, '2027-01-04 08:42:48.194439+00', '2027-01-04 08:41:48.19444+00'),
	('refusals', NULL, '2027-01-04 08:51:48.212397+00', '2027-01-04 08:41:48.212397+00'),
	('suppressions', NULL, '2027-01-04 08:51:48.227041+00', '2027-01-04 08:41:48.227042+00'),
	('report_tokens', NULL, '2027-01-04 08:51:48.24275+00', '2027-01-04 08:41:48.242751+00'),
	('tallies', NULL, '2027-01-04 08:51:48.257884+00', '2027-01-04 08:41:48.257885+00'),
	('staff_sessions', NULL, '2027-01-04 08:51:48.276238+00', '2027-01-04 08:41:48.276239+00'),
	('staff_challenges', NULL, '2027-01-04 08:51:48.288793+00', '2027-01-04 08:41:48.288793+00'),
	('audit_log', NULL, '2027-01-04 08:51:48.313085+00', '2027-01-04 08:41:48.313086+00');
INSERT INTO postproof.refusals (slot, at, correlation_id, reason, detail, masked_email, domain, address_key, user_key, verification_id, caller_key) VALUES
	(1, '2027-01-04 08:41:51.478487+00', 'ffd8b75d-f3ec-4769-ba39-67c5caeb0777', 'not_resendable', NULL, 'c***@example.test', 'example.test', 'b976caee845c64ddf9595f200fdfb300', NULL, '01a2dfdc-ad86-75c9-af8d-d0da7ed067c5', NULL);
INSERT INTO postproof.staff (id, name, email, email_verified, image, role, two_factor_enabled, link_digest, link_expires_at, created_at, updated_at) VALUES
	('fb5dc897-0edd-40ce-b690-d7ab1e56d9f5', 'jo', 'jo@staff.test', true, NULL, 'support', false, NULL, NULL, '2027-01-04 08:41:43.19327+00', '2027-01-04 08:41:43.19327+00');
INSERT INTO postproof.staff_accounts (id, user_id, provider_id, account_id, password, access_token, refresh_token, id_token, access_token_expires_at, refresh_token_expires_at, scope, created_at, updated_at) VALUES
	('eb6bb4b4-c2bd-4d3a-a8d1-2677e603ebd4', 'fb5dc897-0edd-40ce-b690-d7ab1e56d9f5', 'credential', 'fb5dc897-0edd-40ce-b690-d7ab1e56d9f5', '7f1ef007bbe21d816e75785ba66f3341:be0cf6ac6f2bd796a8faa0aa3da93869692c510d3076d1fd2eb14b09e68fa9a5d0c5becdf50b9fb93077049ef070cf6844f9cd8d3540902ef4dab0fabb876c17', NULL, NULL, NULL, NULL, NULL, NULL, '2027-01-04 08:41:43.197428+00', '2027-01-04 08:41:43.197428+00');
INSERT INTO postproof.staff_sessions (id, user_id, token, expires_at, ip_address, user_agent, created_at, updated_at) VALUES
	('LnTR5L27UuA8O6bILab0qOa6qecSpxYM', 'fb5dc897-0edd-40ce-b690-d7ab1e56d9f5', 'lfXwDfS9ZOznRKpT5i9kyU5LH6AaaklT', '2027-01-04 20:41:53.447+00', '127.0.0.1', '', '2027-01-04 08:41:53.448+00', '2027-01-04 08:41:53.448+00');
INSERT INTO postproof.suppressions (address_key, reason, detail, attempt_id, created_at, expires_at) VALUES
	('212337a69f1dc3ff5c4f51448a074342', 'mailbox_unknown', '550 5.1.1 <***@example.test>: no such user', '01a2dfdc-ae88-7889-847d-f9dbe67c0a7e', '2027-01-04 08:41:51.56239+00', '2027-01-11 08:41:51.556969+00');
INSERT INTO postproof.tallies (minute, name, label, count) VALUES
	('2027-01-04 08:41:00+00', 'seconds_to_send', '0.5', 1),
	('2027-01-04 08:41:00+00', 'seconds_to_confirm', '1', 1),
	('2027-01-04 08:41:00+00', 'seconds_to_confirm_sum_ms', '', 596),
	('2027-01-04 08:41:00+00', 'token.consumed', 'link', 1),
	('2027-01-04 08:41:00+00', 'token.rejected', 'wrong_code', 1),
	('2027-01-04 08:41:00+00', 'webhook.queued', 'verification.verified', 1),
	('2027-01-04 08:41:00+00', 'address.suppressed', 'mailbox_unknown', 1),
	('2027-01-04 08:41:00+00', 'delivery.claimed', '', 7),
	('2027-01-04 08:41:00+00', 'delivery.failed', 'mailbox_unknown', 1),
	('2027-01-04 08:41:00+00', 'delivery.retried', 'deferred', 1),
	('2027-01-04 08:41:00+00', 'delivery.sent', '', 5),
	('2027-01-04 08:41:00+00', 'seconds_to_send', '0.1', 3),
	('2027-01-04 08:41:00+00', 'seconds_to_send', '0.25', 1),
	('2027-01-04 08:41:00+00', 'seconds_to_send_sum_ms', '', 821),
	('2027-01-04 08:41:00+00', 'webhook.queued', 'verification.undeliverable', 1),
	('2027-01-04 08:41:00+00', 'webhook.retried', 'endpoint_error', 4),
	('2027-01-04 08:41:00+00', 'attempt.revoked', 'cancelled', 1),
	('2027-01-04 08:41:00+00', 'request.refused', 'not_resendable', 1),
	('2027-01-04 08:41:00+00', 'attempt.created', '', 10),
	('2027-01-04 08:41:00+00', 'outbox.committed', '', 10);
INSERT INTO postproof.tally_totals (name, label, count) VALUES
	('seconds_to_send', '0.5', 1),
	('seconds_to_confirm', '1', 1),
	('seconds_to_confirm_sum_ms', '', 596),
	('token.consumed', 'link', 1),
	('token.rejected', 'wrong_code', 1),
	('webhook.queued', 'verification.verified', 1),
	('address.suppressed', 'mailbox_unknown', 1),
	('delivery.claimed', '', 7),
	('delivery.failed', 'mailbox_unknown', 1),
	('delivery.retried', 'deferred', 1),
	('delivery.sent', '', 5),
	('seconds_to_send', '0.1', 3),
	('seconds_to_send', '0.25', 1),
	('seconds_to_send_sum_ms', '', 821),
	('webhook.queued', 'verification.undeliverable', 1),
	('webhook.retried', 'endpoint_error', 4),
	('attempt.revoked', 'cancelled', 1),
	('request.refused', 'not_resendable', 1),
	('attempt.created', '', 10),
	('outbox.committed', '', 10);
INSERT INTO postproof.webhook_outbox (id, attempt_id, type, status, tries, lease_owner, next_try_at, created_at, queued_at) VALUES
	('f6b2b53f-8c66-476b-87be-15a74bfc0c42', '01a2dfdc-ae88-7889-847d-f9dbe67c0a7e', 'verification.undeliverable', 'pending', 2, NULL, '2027-01-04 08:41:54.620264+00', '2027-01-04 08:41:51.56078+00', '2027-01-04 08:41:51.56078+00'),
	('0051d184-da96-4a73-a6b1-fa9075c47f2d', '01a2dfdc-a7f5-7d0a-a2c5-5337bd9004ff', 'verification.verified', 'pending', 3, NULL, '2027-01-04 08:41:57.339016+00', '2027-01-04 08:41:50.420803+00', '2027-01-04 08:41:50.420804+00');
INSERT INTO postproof.workers (id, host, connections, started_at, seen_at) VALUES
	('fb11093e-3ee4-4ac3-a3ba-9a11308b2ca7', 'vm', 10, '2027-01-04 08:41:48.079925+00', '2027-01-04 08:41:52.136465+00');
INSERT INTO postproof_queue.job_common (id, name, priority, data, state, retry_limit, retry_count, retry_delay, retry_backoff, retry_delay_max, expire_seconds, deletion_seconds, singleton_key, singleton_on, group_id, group_tier, start_after, created_on, started_on, completed_on, keep_until, output, dead_letter, policy, heartbeat_on, heartbeat_seconds, blocked, blocking, pending_dependencies, source_name, source_id, source_created_on, source_retry_count, source_output, source_root_id, trace_context, upsert_by_key) VALUES
	('01a2dfdc-af06-7ae7-86b5-933dde43f662', 'mail', -1, '{"attempt_id": "01a2dfdc-af04-7be3-86de-9fbdc1f42530"}', 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 08:41:54.849779+00', '2027-01-04 08:41:53.067482+00', NULL, NULL, '2027-01-18 08:41:54.849779+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('01a2dfdc-b7a0-7997-af7c-e9eaa6b3437b', 'mail', 0, '{"attempt_id": "01a2dfdc-b79e-712d-be0b-6651a10c439b"}', 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 08:41:53.821891+00', '2027-01-04 08:41:53.821891+00', NULL, NULL, '2027-01-18 08:41:53.821891+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('01a2dfdc-b7e7-745f-9be1-ee397feb3f3a', 'mail', -2, '{"attempt_id": "01a2dfdc-b7e4-7626-93d5-df3f8938dc39"}', 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 08:41:53.88426+00', '2027-01-04 08:41:53.88426+00', NULL, NULL, '2027-01-18 08:41:53.88426+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
SELECT pg_catalog.setval('postproof.audit_log_id_seq', 6, true);
SELECT pg_catalog.setval('postproof.events_id_seq', 48, true);
SELECT pg_catalog.setval('postproof.refusal_slots', 1, true);
SELECT pg_catalog.setval('postproof.users_id_seq', 9, true);
