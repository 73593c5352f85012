-- Triggers that note each write that the rules speak of, with its transaction. They change no row, and what
-- they note commits or vanishes with the write. So the checker need not take the product's events on trust.
create schema witness;

create table witness.writes (
  id bigint generated always as identity,
  tx bigint not null default txid_current(),
  tx_began timestamptz not null default now(),
  at timestamptz not null default clock_timestamp(),
  kind text not null,
  attempt_id uuid,
  verification_id uuid,
  user_id bigint,
  before text,
  after text,
  expires_at timestamptz
);

create function witness.note() returns trigger language plpgsql as $$
begin
  case tg_argv[0]
    when 'attempt' then
      insert into witness.writes (kind, attempt_id, after) values ('attempt', new.id, new.request_id);
    when 'outbox' then
      insert into witness.writes (kind, attempt_id) values ('outbox', new.aggregate_id);
    when 'job' then
      insert into witness.writes (kind, attempt_id) values ('job', (new.data ->> 'attempt_id')::uuid);
    when 'move' then
      insert into witness.writes (kind, attempt_id, before, after, expires_at)
      values ('move', new.id, old.status, new.status, new.expires_at);
    when 'lease' then
      insert into witness.writes (kind, attempt_id, before, after)
      values ('lease', new.aggregate_id, old.lease_owner, new.lease_owner);
    when 'closing' then
      insert into witness.writes (kind, verification_id, before, after) values ('closing', new.id, old.state, new.state);
    -- As digests, since the checker searches the whole dump for addresses.
    when 'address' then
      insert into witness.writes (kind, user_id, before, after)
      values ('address', new.id, md5(old.verified_email), md5(new.verified_email));
  end case;
  return null;
end $$;

create trigger witness_attempt after insert on postproof.verification_attempts
  for each row execute function witness.note('attempt');
create trigger witness_outbox after insert on postproof.email_outbox
  for each row execute function witness.note('outbox');
create trigger witness_job after insert on postproof_queue.job
  for each row when (split_part(new.name, '/', 1) = 'mail') execute function witness.note('job');
create trigger witness_move after update of status on postproof.verification_attempts
  for each row execute function witness.note('move');
create trigger witness_lease after update of lease_owner on postproof.email_outbox
  for each row execute function witness.note('lease');
create trigger witness_closing after update of state on postproof.verifications
  for each row execute function witness.note('closing');
create trigger witness_first_address after insert on postproof.users
  for each row when (new.verified_email is not null) execute function witness.note('address');
create trigger witness_address after update on postproof.users
  for each row when (old is distinct from new) execute function witness.note('address');
