CREATE TABLE venue (
    id integer primary key,
    reference text not null unique,
    label varchar(378) not null,
    created_at text not null default current_timestamp,
    updated_at text
);
CREATE INDEX venue_created_idx on venue (created_at);
CREATE TRIGGER venue_touch after update on venue begin
    update venue set updated_at = current_timestamp where id = new.id;
end;
CREATE VIEW venue_recent as
    select id, reference, label from venue where created_at > date('now', '-44 days')
/* venue_recent(id,reference,label) */;
CREATE TABLE auditorium (
    id integer primary key,
    reference text not null unique,
    label varchar(126) not null,
    created_at text not null default current_timestamp,
    updated_at text
);
CREATE INDEX auditorium_created_idx on auditorium (created_at);
CREATE TRIGGER auditorium_touch after update on auditorium begin
    update auditorium set updated_at = current_timestamp where id = new.id;
end;
CREATE VIEW auditorium_recent as
    select id, reference, label from auditorium where created_at > date('now', '-16 days')
/* auditorium_recent(id,reference,label) */;
CREATE TABLE seat (
    id integer primary key,
    reference text not null unique,
    label varchar(316) not null,
    companion_of integer, -- kept free beside a wheelchair space
    created_at text not null default current_timestamp,
    updated_at text
);
CREATE INDEX seat_created_idx on seat (created_at);
CREATE TRIGGER seat_touch after update on seat begin
    update seat set updated_at = current_timestamp where id = new.id;
end;
CREATE VIEW seat_recent as
    select id, reference, label from seat where created_at > date('now', '-60 days')
/* seat_recent(id,reference,label) */;
CREATE TABLE film (
    id integer primary key,
    reference text not null unique,
    label varchar(213) not null,
    minimum_age integer, -- viewers younger than this are turned away
    created_at text not null default current_timestamp,
    updated_at text
);
CREATE INDEX film_created_idx on film (created_at);
CREATE TRIGGER film_touch after update on film begin
    update film set updated_at = current_timestamp where id = new.id;
end;
CREATE VIEW film_recent as
    select id, reference, label from film where created_at > date('now', '-19 days')
/* film_recent(id,reference,label) */;
CREATE TABLE distributor (
    id integer primary key,
    reference text not null unique,
    label varchar(146) not null,
    box_office_share real, -- fraction of takings paid to the studio
    created_at text not null default current_timestamp,
    updated_at text
);
CREATE INDEX distributor_created_idx on distributor (created_at);
CREATE TRIGGER distributor_touch after update on distributor begin
    update distributor set updated_at = current_timestamp where id = new.id;
end;
CREATE VIEW distributor_recent as
    select id, reference, label from distributor where created_at > date('now', '-5 days')
/* distributor_recent(id,reference,label) */;
CREATE TABLE screening (
    id integer primary key,
    reference text not null unique,
    label varchar(96) not null,
    audio_described integer, -- narration through headsets
    created_at text not null default current_timestamp,
    updated_at text
);
CREATE INDEX screening_created_idx on screening (created_at);
CREATE TRIGGER screening_touch after update on screening begin
    update screening set updated_at = current_timestamp where id = new.id;
end;
CREATE VIEW screening_recent as
    select id, reference, label from screening where created_at > date('now', '-65 days')
/* screening_recent(id,reference,label) */;
CREATE TABLE customer (
    id integer primary key,
    reference text not null unique,
    label varchar(218) not null,
    marketing_opt_in_at text, -- null means never send offers
    created_at text not null default current_timestamp,
    updated_at text
);
CREATE INDEX customer_created_idx on customer (created_at);
CREATE TRIGGER customer_touch after update on customer begin
    update customer set updated_at = current_timestamp where id = new.id;
end;
CREATE VIEW customer_recent as
    select id, reference, label from customer where created_at > date('now', '-59 days')
/* customer_recent(id,reference,label) */;
CREATE TABLE booking (
    id integer primary key,
    reference text not null unique,
    label varchar(87) not null,
    hold_expires_at text, -- unpaid baskets lapse after ten minutes
    created_at text not null default current_timestamp,
    updated_at text
);
CREATE INDEX booking_created_idx on booking (created_at);
CREATE TRIGGER booking_touch after update on booking begin
    update booking set updated_at = current_timestamp where id = new.id;
end;
CREATE VIEW booking_recent as
    select id, reference, label from booking where created_at > date('now', '-11 days')
/* booking_recent(id,reference,label) */;
CREATE TABLE ticket (
    id integer primary key,
    reference text not null unique,
    label varchar(199) not null,
    created_at text not null default current_timestamp,
    updated_at text
);
CREATE INDEX ticket_created_idx on ticket (created_at);
CREATE TRIGGER ticket_touch after update on ticket begin
    update ticket set updated_at = current_timestamp where id = new.id;
end;
CREATE VIEW ticket_recent as
    select id, reference, label from ticket where created_at > date('now', '-53 days')
/* ticket_recent(id,reference,label) */;
CREATE TABLE voucher (
    id integer primary key,
    reference text not null unique,
    label varchar(40) not null,
    single_use integer, -- void once redeemed
    created_at text not null default current_timestamp,
    updated_at text
);
CREATE INDEX voucher_created_idx on voucher (created_at);
CREATE TRIGGER voucher_touch after update on voucher begin
    update voucher set updated_at = current_timestamp where id = new.id;
end;
CREATE VIEW voucher_recent as
    select id, reference, label from voucher where created_at > date('now', '-45 days')
/* voucher_recent(id,reference,label) */;
CREATE TABLE snack (
    id integer primary key,
    reference text not null unique,
    label varchar(147) not null,
    contains_nuts integer, -- printed on the menu board
    created_at text not null default current_timestamp,
    updated_at text
);
CREATE INDEX snack_created_idx on snack (created_at);
CREATE TRIGGER snack_touch after update on snack begin
    update snack set updated_at = current_timestamp where id = new.id;
end;
CREATE VIEW snack_recent as
    select id, reference, label from snack where created_at > date('now', '-26 days')
/* snack_recent(id,reference,label) */;
CREATE TABLE supplier (
    id integer primary key,
    reference text not null unique,
    label varchar(43) not null,
    created_at text not null default current_timestamp,
    updated_at text
);
CREATE INDEX supplier_created_idx on supplier (created_at);
CREATE TRIGGER supplier_touch after update on supplier begin
    update supplier set updated_at = current_timestamp where id = new.id;
end;
CREATE VIEW supplier_recent as
    select id, reference, label from supplier where created_at > date('now', '-77 days')
/* supplier_recent(id,reference,label) */;
CREATE TABLE shift (
    id integer primary key,
    reference text not null unique,
    label varchar(281) not null,
    created_at text not null default current_timestamp,
    updated_at text
);
CREATE INDEX shift_created_idx on shift (created_at);
CREATE TRIGGER shift_touch after update on shift begin
    update shift set updated_at = current_timestamp where id = new.id;
end;
CREATE VIEW shift_recent as
    select id, reference, label from shift where created_at > date('now', '-57 days')
/* shift_recent(id,reference,label) */;
CREATE TABLE projector (
    id integer primary key,
    reference text not null unique,
    label varchar(108) not null,
    lamp_hours_used integer, -- replace the bulb at 2,400
    created_at text not null default current_timestamp,
    updated_at text
);
CREATE INDEX projector_created_idx on projector (created_at);
CREATE TRIGGER projector_touch after update on projector begin
    update projector set updated_at = current_timestamp where id = new.id;
end;
CREATE VIEW projector_recent as
    select id, reference, label from projector where created_at > date('now', '-69 days')
/* projector_recent(id,reference,label) */;
CREATE TABLE refund (
    id integer primary key,
    reference text not null unique,
    label varchar(288) not null,
    created_at text not null default current_timestamp,
    updated_at text
);
CREATE INDEX refund_created_idx on refund (created_at);
CREATE TRIGGER refund_touch after update on refund begin
    update refund set updated_at = current_timestamp where id = new.id;
end;
CREATE VIEW refund_recent as
    select id, reference, label from refund where created_at > date('now', '-36 days')
/* refund_recent(id,reference,label) */;
CREATE TABLE membership (
    id integer primary key,
    reference text not null unique,
    label varchar(107) not null,
    created_at text not null default current_timestamp,
    updated_at text
);
CREATE INDEX membership_created_idx on membership (created_at);
CREATE TRIGGER membership_touch after update on membership begin
    update membership set updated_at = current_timestamp where id = new.id;
end;
CREATE VIEW membership_recent as
    select id, reference, label from membership where created_at > date('now', '-6 days')
/* membership_recent(id,reference,label) */;
CREATE TABLE festival (
    id integer primary key,
    reference text not null unique,
    label varchar(263) not null,
    created_at text not null default current_timestamp,
    updated_at text
);
CREATE INDEX festival_created_idx on festival (created_at);
CREATE TRIGGER festival_touch after update on festival begin
    update festival set updated_at = current_timestamp where id = new.id;
end;
CREATE VIEW festival_recent as
    select id, reference, label from festival where created_at > date('now', '-25 days')
/* festival_recent(id,reference,label) */;
CREATE TABLE trailer (
    id integer primary key,
    reference text not null unique,
    label varchar(361) not null,
    created_at text not null default current_timestamp,
    updated_at text
);
CREATE INDEX trailer_created_idx on trailer (created_at);
CREATE TRIGGER trailer_touch after update on trailer begin
    update trailer set updated_at = current_timestamp where id = new.id;
end;
CREATE VIEW trailer_recent as
    select id, reference, label from trailer where created_at > date('now', '-38 days')
/* trailer_recent(id,reference,label) */;
