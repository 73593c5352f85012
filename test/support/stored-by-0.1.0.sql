-- What release 0.1.0 stored, as pg_dump wrote it. lib/db/upgrade.test.ts tells the story.
INSERT INTO postproof.api_keys (id, name, digest, prefix, created_at, revoked_at) VALUES
	('de673633-1e96-4d57-9505-f77f63729305', 'shop', '4520b6bd32b0cc22cd2d05501d94fe84', 'pp_8b36e1', '2027-01-04 05:23:27.074042+00', NULL);
INSERT INTO postproof.audit_log (id, at, actor, action, target, detail, reason, correlation_id) OVERRIDING SYSTEM VALUE VALUES
	(1, '2027-01-04 05:23:27.079605+00', 'command line', 'key.create', 'shop', NULL, NULL, NULL),
	(2, '2027-01-04 05:23:28.480164+00', 'command line', 'staff.add', 'jo@staff.test', 'support', NULL, NULL);
INSERT INTO postproof.budgets (subject, kind, window_seconds, used, resets_at) VALUES
	('e7859650e41292d4acdc3cc1b3d14a36', 'mail_per_address_with_key', 86400, 1, '2027-01-05 05:23:30.962018+00'),
	('e7859650e41292d4acdc3cc1b3d14a36', 'mail_per_address_with_key', 900, 1, '2027-01-04 05:38:30.962018+00'),
	('32e6b97be20883ffdf0226372cbd8add', 'mail_per_address_with_key', 86400, 1, '2027-01-05 05:23:31.235845+00'),
	('32e6b97be20883ffdf0226372cbd8add', 'mail_per_address_with_key', 900, 1, '2027-01-04 05:38:31.235845+00'),
	('60879bc1381b9da6f9ee99283d298eee', 'mail_per_address_with_key', 86400, 1, '2027-01-05 05:23:31.618303+00'),
	('60879bc1381b9da6f9ee99283d298eee', 'mail_per_address_with_key', 900, 1, '2027-01-04 05:38:31.618303+00');
INSERT INTO postproof.users (id, key, external_id, verified_email, verified_address_key, verified_at, created_at) OVERRIDING SYSTEM VALUE VALUES
	(2, '0012c594e08cfd21cc9b1f2995a649d5', NULL, NULL, NULL, NULL, '2027-01-04 05:23:31.236023+00'),
	(1, 'de8450580690700ca66cf05289f0a8c5', '7', 'proven@example.test', 'e7859650e41292d4acdc3cc1b3d14a36', '2027-01-04 05:23:31.351046+00', '2027-01-04 05:23:30.963066+00'),
	(3, '42ea6f13d4c0c0c4909ec733081dab9e', NULL, NULL, NULL, NULL, '2027-01-04 05:23:31.618683+00');
INSERT INTO postproof.verifications (id, user_id, email, address_key, domain, state, method, lifetime_seconds, begun_with_key, locale, redirect_url, metadata, created_at, closed_at) VALUES
	('01a2df27-1924-7190-b570-097a5182ec6c', 2, 'mailed@example.test', '32e6b97be20883ffdf0226372cbd8add', 'example.test', 'open', 'both', 1800, true, NULL, NULL, NULL, '2027-01-04 05:23:31.236977+00', NULL),
	('01a2df27-1817-71a0-9ae6-55ce7422fd69', 1, 'proven@example.test', 'e7859650e41292d4acdc3cc1b3d14a36', 'example.test', 'verified', 'both', 1800, true, NULL, NULL, NULL, '2027-01-04 05:23:30.971162+00', '2027-01-04 05:23:31.351046+00'),
	('01a2df27-1aa2-77ae-892f-175a29c08de2', 3, 'waiting@example.test', '60879bc1381b9da6f9ee99283d298eee', 'example.test', 'open', 'both', 1800, true, NULL, NULL, NULL, '2027-01-04 05:23:31.622213+00', NULL);
INSERT INTO postproof.verification_attempts (id, verification_id, user_id, attempt_number, request_id, correlation_id, idempotency_key, fingerprint, seed, token_digest, code_digest, status, reason, provider_message_id, created_at, expires_at, confirmed_at) VALUES
	('01a2df27-1924-7505-ae67-2fe2c828a595', '01a2df27-1924-7190-b570-097a5182ec6c', 2, 1, 'req_70bd7ad51490dadac39e70c1d1115cf4', 'cb7ed9bf-f340-4c67-af32-45bb92b4769c', '200651a8b2d5912f692db89468a7d47d', 'add9fbc1a0734c59a1b48fd8a1a51d7e', NULL, 'ecad02cefa4040292ffc709f5d9ff225', '53a657d9e638f7c5dffcf770d269cc10', 'sent', NULL, NULL, '2027-01-04 05:23:31.237237+00', '2027-01-04 05:53:31.299823+00', NULL),
	('01a2df27-1818-7470-a304-fd6eb6f5deb8', '01a2df27-1817-71a0-9ae6-55ce7422fd69', 1, 1, 'req_9e31eaf97728834aff363fbb90101633', 'afb67b5b-38d3-48fc-a606-726362b8066c', NULL, NULL, NULL, '8c436da84c2d7dd9143a3c59facb3287', '0f39ffec2780182983bf03dc47c4dd6e', 'confirmed', NULL, NULL, '2027-01-04 05:23:30.97385+00', '2027-01-04 05:53:31.229627+00', '2027-01-04 05:23:31.351046+00'),
	('01a2df27-1aa3-79b0-81a7-a6f60c2a3823', '01a2df27-1aa2-77ae-892f-175a29c08de2', 3, 1, 'req_13cc2a664b2b5dd5d609f869b6eb18b9', '55da7f8b-2a5a-40d3-af11-cb40e69fc701', NULL, NULL, 'c38b610f2f48fd7149db9646b9ffcb8a', '3f63feb06c90b16c2769ed6055a567e4', '376a87d19b2b46d4d4eb4f78d238123b', 'queued', NULL, NULL, '2027-01-04 05:23:31.622497+00', '2027-01-04 05:53:31.618303+00', NULL);
INSERT INTO postproof.email_outbox (id, event_type, aggregate_id, payload, bulk, lease_owner, lease_until, tries, uncertain_tries, last_try, created_at, sent_at, traceparent) VALUES
	('01a2df27-1820-7401-aa6d-e4c2e24d708b', 'email_verification_requested', '01a2df27-1818-7470-a304-fd6eb6f5deb8', '{"attempt_id": "01a2df27-1818-7470-a304-fd6eb6f5deb8"}', false, NULL, NULL, 1, 0, false, '2027-01-04 05:23:30.978291+00', '2027-01-04 05:23:31.229627+00', NULL),
	('01a2df27-192b-7064-b6fd-d405d0fba663', 'email_verification_requested', '01a2df27-1924-7505-ae67-2fe2c828a595', '{"attempt_id": "01a2df27-1924-7505-ae67-2fe2c828a595"}', false, NULL, NULL, 1, 0, false, '2027-01-04 05:23:31.244317+00', '2027-01-04 05:23:31.299823+00', NULL),
	('01a2df27-1aa7-748b-b15d-f8def4dc1b12', 'email_verification_requested', '01a2df27-1aa3-79b0-81a7-a6f60c2a3823', '{"attempt_id": "01a2df27-1aa3-79b0-81a7-a6f60c2a3823"}', false, NULL, NULL, 0, 0, false, '2027-01-04 05:23:31.624402+00', NULL, NULL);
INSERT INTO postproof.events (attempt_id, id, type, at, correlation_id, reason, detail) OVERRIDING SYSTEM VALUE VALUES
	('01a2df27-1818-7470-a304-fd6eb6f5deb8', 1, 'attempt.created', '2027-01-04 05:23:30.979695+00', NULL, NULL, NULL),
	('01a2df27-1818-7470-a304-fd6eb6f5deb8', 2, 'outbox.committed', '2027-01-04 05:23:30.979765+00', NULL, NULL, NULL),
	('01a2df27-1818-7470-a304-fd6eb6f5deb8', 3, 'delivery.claimed', '2027-01-04 05:23:31.012438+00', NULL, NULL, NULL),
	('01a2df27-1818-7470-a304-fd6eb6f5deb8', 4, 'delivery.sent', '2027-01-04 05:23:31.242978+00', NULL, NULL, '250 OK: message queued'),
	('01a2df27-1924-7505-ae67-2fe2c828a595', 5, 'attempt.created', '2027-01-04 05:23:31.244438+00', NULL, NULL, NULL),
	('01a2df27-1924-7505-ae67-2fe2c828a595', 6, 'outbox.committed', '2027-01-04 05:23:31.244445+00', NULL, NULL, NULL),
	('01a2df27-1924-7505-ae67-2fe2c828a595', 7, 'delivery.claimed', '2027-01-04 05:23:31.274041+00', NULL, NULL, NULL),
	('01a2df27-1924-7505-ae67-2fe2c828a595', 8, 'delivery.sent', '2027-01-04 05:23:31.301346+00', NULL, NULL, '250 OK: message queued'),
	('01a2df27-1818-7470-a304-fd6eb6f5deb8', 9, 'token.consumed', '2027-01-04 05:23:31.355452+00', 'b363cfaf-7718-4064-b97b-c8e178d065b8', 'link', NULL),
	('01a2df27-1818-7470-a304-fd6eb6f5deb8', 10, 'webhook.queued', '2027-01-04 05:23:31.35668+00', 'b363cfaf-7718-4064-b97b-c8e178d065b8', 'verification.verified', NULL),
	('01a2df27-1818-7470-a304-fd6eb6f5deb8', 11, 'webhook.retried', '2027-01-04 05:23:31.544031+00', NULL, 'endpoint_error', 'verification.verified, try 1: HTTP 500'),
	('01a2df27-1aa3-79b0-81a7-a6f60c2a3823', 12, 'attempt.created', '2027-01-04 05:23:31.624625+00', NULL, NULL, NULL),
	('01a2df27-1aa3-79b0-81a7-a6f60c2a3823', 13, 'outbox.committed', '2027-01-04 05:23:31.624635+00', NULL, NULL, NULL);
INSERT INTO postproof.purges (name, place, due_at, caught_up_at) VALUES
	('budgets', NULL, '2027-01-04 05:23:40.899333+00', '2027-01-04 05:23:30.899334+00'),
	('verifications', NULL, '2027-01-04 05:24:30.911899+00', '2027-01-04 05:23:30.911909+00'),
	('refusals', NULL, '2027-01-04 05:33:30.922028+00', '2027-01-04 05:23:30.922029+00'),
	('suppressions', NULL, '2027-01-04 05:33:30.941213+00', '2027-01-04 05:23:30.941213+00'),
	('report_tokens', NULL, '2027-01-04 05:33:30.946099+00', '2027-01-04 05:23:30.9461+00'),
	('tallies', NULL, '2027-01-04 05:33:30.966539+00', '2027-01-04 05:23:30.96654+00'),
	('staff_sessions', NULL, '2027-01-04 05:33:30.975823+00', '2027-01-04 05:23:30.975824+00'),
	('staff_challenges', NULL, '2027-01-04 05:33:30.984618+00', '2027-01-04 05:23:30.984619+00'),
	('audit_log', NULL, '2027-01-04 05:33:31.011067+00', '2027-01-04 05:23:31.011068+00');
INSERT INTO postproof.staff (id, name, email, email_verified, image, role, two_factor_enabled, link_digest, link_expires_at, created_at, updated_at) VALUES
	('751116c0-f4b4-4551-932b-33755dfab87d', 'jo', 'jo@staff.test', true, NULL, 'support', false, NULL, NULL, '2027-01-04 05:23:28.479136+00', '2027-01-04 05:23:28.479136+00');
INSERT INTO postproof.staff_accounts (id, user_id, provider_id, account_id, password, access_token, refresh_token, id_token, access_token_expires_at, refresh_token_expires_at, scope, created_at, updated_at) VALUES
	('20a0d78a-1ba2-400b-9206-85e3e3153f5c', '751116c0-f4b4-4551-932b-33755dfab87d', 'credential', '751116c0-f4b4-4551-932b-33755dfab87d', '51b03bb42c6e5af965275f865165191f:0acd805c650b7616b5adc2a0c30b6713db632ffcc5957641b120e18be6d53df9b4a50b5ca17dfbd3a5dd5ec73e922709416ad2d05c314d4d48d2f1293a9db71c', NULL, NULL, NULL, NULL, NULL, NULL, '2027-01-04 05:23:28.481231+00', '2027-01-04 05:23:28.481231+00');
INSERT INTO postproof.suppressions (address_key, reason, detail, attempt_id, created_at, expires_at) VALUES
	('212337a69f1dc3ff5c4f51448a074342', 'mailbox_unknown', '550 5.1.1 No such user', '01a2df51-49d8-7131-aebf-01eaab769c60', '2027-01-04 06:09:37.574981+00', '2027-01-11 06:09:37.53535+00');
INSERT INTO postproof.tallies (minute, name, label, count) VALUES
	('2027-01-04 05:23:00+00', 'seconds_to_confirm', '0.5', 1),
	('2027-01-04 05:23:00+00', 'seconds_to_confirm_sum_ms', '', 376),
	('2027-01-04 05:23:00+00', 'token.consumed', 'link', 1),
	('2027-01-04 05:23:00+00', 'webhook.queued', 'verification.verified', 1),
	('2027-01-04 05:23:00+00', 'delivery.claimed', '', 2),
	('2027-01-04 05:23:00+00', 'delivery.sent', '', 2),
	('2027-01-04 05:23:00+00', 'seconds_to_send', '0.1', 1),
	('2027-01-04 05:23:00+00', 'seconds_to_send', '0.5', 1),
	('2027-01-04 05:23:00+00', 'seconds_to_send_sum_ms', '', 314),
	('2027-01-04 05:23:00+00', 'webhook.retried', 'endpoint_error', 1),
	('2027-01-04 05:23:00+00', 'attempt.created', '', 3),
	('2027-01-04 05:23:00+00', 'outbox.committed', '', 3);
INSERT INTO postproof.tally_totals (name, label, count) VALUES
	('seconds_to_confirm', '0.5', 1),
	('seconds_to_confirm_sum_ms', '', 376),
	('token.consumed', 'link', 1),
	('webhook.queued', 'verification.verified', 1),
	('delivery.claimed', '', 2),
	('delivery.sent', '', 2),
	('seconds_to_send', '0.1', 1),
	('seconds_to_send', '0.5', 1),
	('seconds_to_send_sum_ms', '', 314),
	('webhook.retried', 'endpoint_error', 1),
	('attempt.created', '', 3),
	('outbox.committed', '', 3);
INSERT INTO postproof.webhook_outbox (id, attempt_id, type, status, tries, lease_owner, next_try_at, created_at, queued_at) VALUES
	('a34216ba-2f9f-4e29-b1be-64e8ca9267c6', '01a2df27-1818-7470-a304-fd6eb6f5deb8', 'verification.verified', 'pending', 1, NULL, '2027-01-04 05:23:32.344676+00', '2027-01-04 05:23:31.35593+00', '2027-01-04 05:23:31.35593+00');
INSERT INTO postproof_queue.job_common (id, name, priority, data, state, retry_limit, retry_count, retry_delay, retry_backoff, retry_delay_max, expire_seconds, deletion_seconds, singleton_key, singleton_on, group_id, group_tier, start_after, created_on, started_on, completed_on, keep_until, output, dead_letter, policy, heartbeat_on, heartbeat_seconds, blocked, blocking, pending_dependencies, source_name, source_id, source_created_on, source_retry_count, source_output, source_root_id, trace_context, upsert_by_key) VALUES
	('01a2df27-1aa7-748b-b15d-f8def4dc1b12', 'mail', 0, '{"attempt_id": "01a2df27-1aa3-79b0-81a7-a6f60c2a3823"}', 'created', 2, 0, 0, false, NULL, 900, 604800, NULL, NULL, NULL, NULL, '2027-01-04 05:23:31.618303+00', '2027-01-04 05:23:31.618303+00', NULL, NULL, '2027-01-18 05:23:31.618303+00', NULL, NULL, 'standard', NULL, NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
SELECT pg_catalog.setval('postproof.audit_log_id_seq', 2, true);
SELECT pg_catalog.setval('postproof.events_id_seq', 13, true);
SELECT pg_catalog.setval('postproof.refusal_slots', 1, false);
SELECT pg_catalog.setval('postproof.users_id_seq', 3, true);
